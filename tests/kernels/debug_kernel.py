# SPDX-License-Identifier: MIT
"""Twins with four CPUs that boot a debug kernel, or the newest one, with all series in it."""

from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from leakbench.build import debian
from leakbench.build.recipe import Fingerprinted
from leakbench.catalog.index import Catalog
from leakbench.catalog.overlay import overlaid
from leakbench.hosts.setup import Setup
from leakbench.hosts.twin import builds
from leakbench.hosts.twin.host import TwinHost
from leakbench.plan.jobs import defense_trees
from leakbench.plan.targets import twin

CONFIG = Path(__file__).parent / "config"
MODULES = Path(__file__).parent / "planted" / "module"
CPUS = 4
MEMORY_MIB = 2048
CATALOG = Catalog()


def machine(name, **cpu):
    found = CATALOG.machines[name]
    # At Rocket's 100 MHz, a debug kernel does little but handle its timer's ticks.
    cpu = {"mhz": max(found.cpu.mhz, 1000)} | cpu
    changes = {"memory": {"size_mib": MEMORY_MIB}, "cpu": cpu}
    if found.arch == "x86_64":
        changes["cpu"] = {"qemu": f"{found.cpu.qemu},+pku"} | cpu
    found = overlaid(found, changes, name)
    # No machine file may give Rocket an LLC, but the model keeps several CPUs coherent there.
    return found.model_copy(update={"llc": found.llc or CATALOG.machines["cortex-a72"].llc})


def _with_all_series(name, fragments, source=None):
    found = CATALOG.machines[name]
    kernels = {
        each.folder: each.kernel
        for each in CATALOG.defenses.values()
        if each.kernel and each.kernel.shared and each.kernel.patches and each.suits(found.arch)
    }
    configs = [folder / its.config for folder, its in kernels.items()]
    configs += [CONFIG / "features.config", CONFIG / f"{found.arch}.config"]
    configs += [builds.sources() / "kernel" / "kvm.config"] * (found.arch == "x86_64")
    series = {folder.name: folder / its.patches for folder, its in kernels.items()}
    return found, [*configs, *fragments], series, source


def debug(name):
    arch = CATALOG.machines[name].arch
    recipe = builds.kernel(*_with_all_series(name, [CONFIG / "debug.config"]))
    # A workspace of its own, or each ordinary kernel would be built from scratch after it.
    return replace(recipe, name=f"{recipe.name}-debug", workspace=f"linux-{arch}-debug/all")


def newest(name):
    source = Fingerprinted.of(debian.backported_linux().ensure() / "linux.tar.xz")
    return builds.kernel(*_with_all_series(name, [CONFIG / "newest.config"], source))


@contextmanager
def booted(machine, kernel, defenses, console, *, boot=(), trees=(), cpus=CPUS):
    """With those defenses on, and their programs installed."""
    setup = Setup.of(CATALOG.stack(defenses, ""))
    recipes = [*defense_trees(twin(CATALOG, machine.name), setup), *trees]
    folders = [each.ensure() for each in recipes]
    options = [*setup.boot, *boot]
    with TwinHost(
        machine, kernel=kernel, seed=1, console=console, cpus=cpus, boot=options, boot_timeout=600
    ) as host:
        host.install(folders)
        yield host
