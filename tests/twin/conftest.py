# SPDX-License-Identifier: MIT
from pathlib import Path

import pytest
import yaml

from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe
from leakbench.catalog.index import Catalog
from leakbench.catalog.machines import Machine
from leakbench.hosts.setup import Setup
from leakbench.hosts.twin import builds
from leakbench.hosts.twin.host import TwinHost
from leakbench.hosts.twin.target import TwinTarget


class Readings(dict):
    """The "name number" lines of a guest program."""

    def __init__(self, machine, host, command):
        done = host.run(command, timeout=600, measure=True)
        assert done.status == 0, done.stderr
        lines = done.stdout.decode().splitlines()
        super().__init__((name, int(number)) for name, number in map(str.split, lines))
        self.machine = machine

    def level(self, name):
        """Where the machine file's latencies say that a timed load found its line."""
        machine = self.machine
        latency = self[name] - self["hit"] + machine.l1d.latency
        parts = {name: getattr(machine, name) for name in ("l1d", "l2", "llc", "memory")}
        levels = {name: part.latency for name, part in parts.items() if part}
        if machine.dram:
            levels["memory"] -= machine.dram.precharge + machine.dram.activate
        levels["other core"] = machine.llc.latency + machine.memory.snoop
        return min(levels, key=lambda level: abs(levels[level] - latency))


@pytest.fixture(scope="module")
def machine_name():
    """Tests of another machine parametrize this, with module scope."""
    return "comet-lake"


@pytest.fixture(scope="module")
def machine_file(machine_name):
    return builds.sources() / "machines" / f"{machine_name}.yaml"


@pytest.fixture(scope="module")
def machine(machine_file):
    return Machine.model_validate(yaml.safe_load(machine_file.read_text()))


@pytest.fixture(scope="module")
def guest_programs(machine):
    arch = ARCHES[machine.arch]
    script = f"""mkdir -p /run/out/usr/bin
for source in /run/in/guest/*.c /run/in/guest/{arch.name}/*.c; do
    name=$(basename "$source" .c)
    {arch.cc} {builds.CFLAGS} -Werror -static "$source" -o "/run/out/usr/bin/$name"
done
"""
    inputs = {"guest": Path(__file__).with_name("guest")}
    return Recipe("twin-test-programs", script, inputs, arch.compiler_packages).ensure()


@pytest.fixture(scope="module")
def new_twin(machine, tmp_path_factory):
    def new(machine=machine, seed=1, **options):
        console = tmp_path_factory.mktemp("twin") / "console.log"
        # The image that every other test and the quick tier use, so that CI builds only one.
        kernel = TwinTarget(machine, Catalog().defenses.values()).kernel(Setup())
        return TwinHost(machine, kernel=kernel, seed=seed, console=console, **options)

    return new


@pytest.fixture(scope="module")
def twin(new_twin, guest_programs):
    with new_twin() as host:
        host.install([guest_programs])
        yield host


@pytest.fixture(scope="module")
def readings():
    return lambda host, command: Readings(host.machine, host, command)
