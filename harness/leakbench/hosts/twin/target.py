# SPDX-License-Identifier: MIT
"""A twin machine: the real kernel under QEMU, over the model."""

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Fingerprinted, Recipe
from leakbench.catalog.machines import Machine
from leakbench.catalog.manifests import Defense, Demands
from leakbench.catalog.overlay import overlaid
from leakbench.errors import BadInput
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import KernelTarget, needs_lab, unmodelled, unmodelled_cost
from leakbench.hosts.twin import builds
from leakbench.hosts.twin.host import TwinHost
from leakbench.results import twin_error
from leakbench.results.summary import MachineInfo


class TwinTarget(KernelTarget):
    repeatable = True
    start_seconds = 1.5

    def __init__(self, machine: Machine, defenses: Iterable[Defense]) -> None:
        super().__init__(defenses)
        self.machine = machine
        self.name = machine.name
        self.arch = ARCHES[machine.arch]
        self.info = MachineInfo(
            platform="twin",
            evidence="modelled",
            description=machine.summary,
            twin_error=twin_error.of(machine.mechanisms, machine.name),
        )
        self._built: dict[str, tuple[Machine, list[Recipe]]] = {}

    def changed(self, change: str, machine: Machine) -> Self:
        """The same, with the same kernels, over another model."""
        other = copy.copy(self)
        other.change, other.machine, other._built = change, machine, {}
        return other

    def _under(self, setup: Setup) -> tuple[Machine, list[Recipe]]:
        """The machine with its defenses' overlays, and what it runs on."""
        hardware = [each for each in setup.defenses if each.machine]
        if (key := str([each.machine for each in hardware])) not in self._built:
            machine = self.machine
            for each in hardware:
                machine = overlaid(machine, each.machine, f"{each.name} does not fit {self.name}")
            self._built[key] = machine, builds.runtime(machine)
        return self._built[key]

    def _obstacle(self, setup: Setup, demands: list[Demands]) -> str | None:
        everyone = [*demands, *setup.defenses]
        try:
            machine, _ = self._under(setup)
        except BadInput as error:
            return unmodelled(self.machine, setup.defenses) or str(error)
        # Taking a mechanism away is one way to stop an attack, so the control's counts too.
        both = {"mechanisms": [*self.machine.mechanisms, *machine.mechanisms]}
        return (
            needs_lab(everyone)
            or unmodelled(machine.model_copy(update=both), everyone)
            or machine.refuses(setup.cpus)
        )

    def cost_obstacle(self, setup: Setup) -> str | None:
        return unmodelled_cost(self._under(setup)[0], setup.defenses)

    def identity(self) -> str:
        return self.machine.model_dump_json()

    def build_kernel(
        self, fragments: list[Path], series: dict[str, Path], source: Fingerprinted | None
    ) -> Recipe:
        return builds.kernel(self.machine, fragments, series, source)

    def recipes(self, setup: Setup) -> list[Recipe]:
        try:
            return [self.kernel(setup), *self._under(setup)[1]]
        except BadInput:  # which has made the test unsupported
            return []

    def host(self, setup: Setup, *, seed: int, console: Path) -> TwinHost:
        machine, runtime = self._under(setup)
        return TwinHost(
            machine,
            kernel=self.kernel(setup),
            seed=seed,
            console=console,
            cpus=setup.cpus,
            boot=setup.boot,
            runtime=runtime,
        )
