# SPDX-License-Identifier: MIT
import re
from contextlib import contextmanager

import pytest

from leakbench.catalog.index import Catalog
from leakbench.hosts.health import KernelWatch
from leakbench.hosts.setup import Setup
from leakbench.hosts.twin.host import TwinHost
from leakbench.plan.jobs import defense_trees
from leakbench.plan.targets import twin


@pytest.fixture
def boot_with(tmp_path):
    """Boots a twin that has the programs of some defenses, and turns on only what is asked."""

    @contextmanager
    def booted(name, defenses, options, *, cpus=1, kernel=None, cpu=None, **parts):
        catalog = Catalog()
        target, setup = twin(catalog, name), Setup(catalog.stack(defenses, ""))
        machine = target.machine.model_copy(update=parts)
        if cpu:
            machine = machine.model_copy(update={"cpu": machine.cpu.model_copy(update=cpu)})
        trees = [tree.ensure() for tree in defense_trees(target, setup)]
        console = tmp_path / "console"
        image = kernel(machine) if kernel else target.kernel(setup)
        with TwinHost(machine, kernel=image, seed=1, console=console, cpus=cpus, boot=options) as h:
            h.install(trees)
            yield h
            KernelWatch(h, since_boot=True).require_quiet()

    return booted


@pytest.fixture
def selftest():
    """Runs a program that prints TAP. Gives its output, and the names of the tests that failed."""

    def run(host, command, *, measure=False):
        done = host.run(command, timeout=1800, measure=measure)
        text = done.stdout.decode()
        print(text, done.stderr.decode())
        assert re.search(r"^1\.\.[1-9]", text, re.MULTILINE)
        return text, re.findall(r"^not ok \d+ (.*)", text, re.MULTILINE)

    return run
