# SPDX-License-Identifier: MIT
"""What the planner knows about a machine."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from leakbench.build import guests
from leakbench.build import kernel as linux
from leakbench.build.arch import Arch
from leakbench.build.recipe import Fingerprinted, Recipe
from leakbench.catalog.machines import Machine
from leakbench.catalog.manifests import Attack, Defense, Demands, Kernel, Manifest, Victim, Workload
from leakbench.hosts.base import Host
from leakbench.hosts.setup import Setup
from leakbench.results.summary import MachineInfo


class Target(ABC):
    name: str
    arch: Arch
    info: MachineInfo
    # Whether a job's results depend on its inputs alone. If not, jobs run one at a time, in order.
    repeatable: bool
    remote = False  # its jobs use none of our cores, and it has to be handed back after them
    start_seconds: float
    reboot_seconds: float = 0
    slowness: float = 1  # against the times that manifests give for its kind of evidence
    change: str = ""  # the assumption that is swapped in this copy of a twin

    @property
    def size_keys(self) -> list[str]:
        """The keys of a workload's `sizes` that apply here; a later one wins."""
        return [self.info.evidence, self.info.platform, self.name]

    def obstacle(self, setup: Setup, demands: Iterable[Demands]) -> str | None:
        """Why a test cannot run here, if it cannot."""
        demands = list(demands)
        for each in [*demands, *setup.defenses]:
            if not each.suits(self.arch.name):
                name = each.name if isinstance(each, Manifest) else "this variant"
                return f"{name} is written for {' and '.join(each.arches)} only"
        for defense in setup.defenses:
            if defense.machine and self.info.platform != "twin":
                return f"{defense.name} changes the hardware, which only a twin can; use one"
        profiling = [each for each in demands if isinstance(each, Attack) and each.profiles]
        for attack, defense in product(profiling, setup.defenses):
            if defense.cc and defense.protect:
                return (
                    f"{attack.name} profiles the victim's unmarked code, and {defense.name} may "
                    "run another copy between the marks, so no-leak would mean nothing"
                )
        for attack in (each for each in demands if isinstance(each, Attack) and each.traces):
            beyond: list[Manifest] = [each for each in setup.defenses if not each.only_compiles]
            beyond += [each for each in demands if isinstance(each, Victim) and each.modules]
            if beyond:
                return (
                    f"{attack.name} sees one program alone, and {beyond[0].name} works outside it"
                )
        return self._obstacle(setup, demands)

    @abstractmethod
    def _obstacle(self, setup: Setup, demands: list[Demands]) -> str | None:
        """The same, for what suits this architecture."""

    def cost_obstacle(self, setup: Setup) -> str | None:
        """Why a cost would mean nothing here, under a setup that can run."""
        return None

    @abstractmethod
    def identity(self) -> str:
        """Text that changes when stored results no longer describe this machine."""

    @abstractmethod
    def host(self, setup: Setup, *, seed: int, console: Path) -> Host: ...

    def recipes(self, setup: Setup) -> list[Recipe]:
        """What has to be built before a host can start."""
        return []

    def modules(self, setup: Setup, owners: Iterable[Attack | Victim | Defense]) -> list[Recipe]:
        """Trees that hold the owners' kernel modules, built for the kernel of `setup`."""
        return []

    def guests(self, setup: Setup) -> list[Recipe]:
        """Trees that run KVM guests with the series and the boot parameters of `setup`."""
        return []

    def tool(self, name: str) -> str:
        """Where the user's own installation is. Without one, `obstacle` has said so."""
        raise KeyError(name)

    def require(self, setups: Sequence[Setup]) -> None:
        """Refuse, before anything is built, a run that the user has to prepare for."""
        return

    def changes(self, setups: Sequence[Setup]) -> list[str]:
        """All that running these, in this order, does to the machine."""
        return []

    def reboots(self, setups: Sequence[Setup]) -> list[str]:
        return []

    def notes(self) -> list[str]:
        """What the user should know of how this machine was planned for."""
        return []

    def remember(self) -> None:
        """A plan for this machine is being stored, to be run."""
        return

    def measured(self, setup: Setup) -> None:
        """A result is about to be stored."""
        return

    @property
    def borrowed(self) -> bool:
        """Whether it has been used since it was last handed back."""
        return False

    def finish(self) -> None:
        """Hand the machine back after a run's last job."""
        return


class KernelTarget(Target):
    """A machine that can boot our kernels."""

    def __init__(self, defenses: Iterable[Defense]) -> None:
        self._shared = [each for each in defenses if each.kernel and each.kernel.shared]
        self._kernels: dict[tuple[str, ...], Recipe] = {}

    @abstractmethod
    def build_kernel(
        self, fragments: list[Path], series: dict[str, Path], source: Fingerprinted | None
    ) -> Recipe: ...

    def kernel(self, setup: Setup) -> Recipe:
        return self._kernel(setup, guest=False)

    def guests(self, setup: Setup) -> list[Recipe]:
        checks = [each.check for each in setup.defenses if each.boot and each.check]
        return guests.trees(self._kernel(setup, guest=True), setup.boot, checks)

    def _kernel(self, setup: Setup, *, guest: bool) -> Recipe:
        shared = [each for each in self._shared if each.suits(self.arch.name)]
        chosen = shared if setup.kernel == "shared" else setup.defenses
        parts: dict[str, tuple[Path, Kernel]] = {}
        for each in chosen:
            # Defenses in one folder may share a series.
            if each.kernel and (each.folder, each.kernel) not in parts.values():
                parts[each.name] = (each.folder, each.kernel)
        source = None
        if (owner := setup.tree_of) and owner.kernel:
            source = owner.kernel.source
            if (baseline := owner.kernel.baseline) and not setup.defenses:
                parts[f"{owner.name}-baseline"] = (owner.folder, baseline)
                source = baseline.source or source
        if (key := (str(guest), str(source), *parts)) not in self._kernels:
            recipe = (guests.kernel if guest else self.build_kernel)(
                [folder / its.config for folder, its in parts.values() if its.config],
                {
                    name: folder / its.patches
                    for name, (folder, its) in parts.items()
                    if its.patches
                },
                Fingerprinted.of(source) if source else None,
            )
            # A shared series is written for Debian's tree, and promises nothing about another.
            reasons = {
                f"error: {each.name}/": f"{each.name}'s patches do not apply to that kernel tree"
                for each in self._shared
                if "source" in recipe.inputs
            }
            self._kernels[key] = replace(recipe, excuses=reasons)
        return self._kernels[key]

    def modules(self, setup: Setup, owners: Iterable[Attack | Victim | Defense]) -> list[Recipe]:
        return [
            linux.modules(self.kernel(setup), each.folder / folder)
            for each in owners
            for arch, folder in each.modules.items()
            if arch == self.arch.name
        ]


def unmodelled(machine: Machine, demands: Iterable[Demands]) -> str | None:
    if lacking := sorted({name for each in demands for name in each.needs} - {*machine.mechanisms}):
        return f"{machine.name} does not model {', '.join(lacking)}"
    return None


def unmodelled_cost(machine: Machine, defenses: Iterable[Defense]) -> str | None:
    for each in defenses:
        if lacking := ", ".join(sorted({*each.cost_needs} - {*machine.mechanisms})):
            return (
                f"the cost of {each.name} rests on {lacking}, which {machine.name} does not model"
            )
    return None


def needs_lab(demands: Iterable[Demands]) -> str | None:
    for each in demands:
        if isinstance(each, Workload) and each.tool:
            return f"runs your own installation of {each.tool}, which a lab host's file names"
    return None
