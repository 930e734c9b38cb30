# SPDX-License-Identifier: MIT
"""A Rocket core with FASe, simulated cycle by cycle from its RTL."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from leakbench.build import rocket, root
from leakbench.build.recipe import Recipe
from leakbench.catalog.manifests import Attack, Defense, Demands, Victim, Workload
from leakbench.errors import Unsupported
from leakbench.hosts.rtl import builds, host
from leakbench.hosts.rtl.options import TIMING, Options
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target, needs_lab
from leakbench.results.summary import MachineInfo

_OF_THE_CORE = {"fase"}  # what the supervisor drives without Linux
_MECHANISMS = {"cache", "l1d", "l1d-flush", *_OF_THE_CORE}


class RtlTarget(Target):
    name = "rtl"
    arch = builds.ARCH
    repeatable = True
    start_seconds = 1
    slowness = 100

    def __init__(self) -> None:
        self.info = MachineInfo(
            platform=self.name,
            evidence="modelled",
            description=f"The RTL of Rocket Chip {rocket.VERSION} with FASe, under Verilator",
            facts={"Memory": f"{TIMING['memory_latency']} cycles to the first of 8 beats"},
        )

    def _obstacle(self, setup: Setup, demands: list[Demands]) -> str | None:
        everyone = [*demands, *setup.defenses]
        if root.is_this_system():
            return "the rtl needs bwrap, which the container lacks"
        if lacking := sorted({name for each in everyone for name in each.needs} - _MECHANISMS):
            return f"the rtl has no {', '.join(lacking)}"
        if setup.cpus > 1:
            return f"needs {setup.cpus} CPUs, and the rtl has one"
        for defense in setup.defenses:
            in_linux = defense.kernel and not (defense.boot or {*defense.needs} & _OF_THE_CORE)
            if defense.settings or defense.modules or in_linux:
                return f"{defense.name} needs Linux, which the rtl does not run"
        for each in demands:
            if isinstance(each, Workload) and each.guest_packages:
                return f"{each.name} needs Debian's programs, and the rtl runs only static ones"
        if setup.kernel == "alone":
            return "needs a kernel of its own, and the rtl runs no Linux"
        try:
            Options.of(setup.boot)
        except Unsupported as error:
            return str(error)
        return needs_lab(everyone)

    def identity(self) -> str:
        return self.info.model_dump_json()

    @cached_property
    def _runtime(self) -> list[Recipe]:
        return host.runtime([rocket.fase()])

    def recipes(self, setup: Setup) -> list[Recipe]:
        return self._runtime

    def modules(self, setup: Setup, owners: Iterable[Attack | Victim | Defense]) -> list[Recipe]:
        folders = ((each.folder, each.modules.get("riscv64")) for each in owners)
        return [builds.modules(top / folder) for top, folder in folders if folder]

    def host(self, setup: Setup, *, seed: int, console: Path) -> host.RtlHost:
        return host.RtlHost(self._runtime, seed=seed, console=console, boot=setup.boot)
