# SPDX-License-Identifier: MIT
"""A twin machine: the real kernel under QEMU, over the model."""

from collections.abc import Iterable
from pathlib import Path

from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Fingerprinted, Recipe
from leakbench.catalog.machines import Machine
from leakbench.catalog.manifests import Defense, Demands
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import KernelTarget, needs_lab, unmodelled
from leakbench.hosts.twin import builds
from leakbench.hosts.twin.host import TwinHost
from leakbench.results.summary import MachineInfo


class TwinTarget(KernelTarget):
    repeatable = True
    start_seconds = 1.5

    def __init__(self, machine: Machine, defenses: Iterable[Defense]) -> None:
        super().__init__(defenses)
        self.machine = machine
        self.name = machine.name
        self.arch = ARCHES[machine.arch]
        self.info = MachineInfo(platform="twin", evidence="modelled", description=machine.summary)
        self._runtime = builds.runtime(machine)

    def _obstacle(self, setup: Setup, demands: list[Demands]) -> str | None:
        everyone = [*demands, *setup.defenses]
        return (
            needs_lab(everyone)
            or unmodelled(self.machine, everyone)
            or self.machine.refuses(setup.cpus)
        )

    def identity(self) -> str:
        return self.machine.model_dump_json()

    def build_kernel(
        self, fragments: list[Path], series: dict[str, Path], source: Fingerprinted | None
    ) -> Recipe:
        return builds.kernel(self.machine, fragments, series, source)

    def recipes(self, setup: Setup) -> list[Recipe]:
        return [self.kernel(setup), *self._runtime]

    def host(self, setup: Setup, *, seed: int, console: Path) -> TwinHost:
        return TwinHost(
            self.machine,
            kernel=self.kernel(setup),
            seed=seed,
            console=console,
            cpus=setup.cpus,
            boot=setup.boot,
            runtime=self._runtime,
        )
