# SPDX-License-Identifier: MIT
"""The state that a host is put in for a test."""

from dataclasses import dataclass, replace
from typing import Literal

from leakbench.catalog.manifests import Defense, Role
from leakbench.results.summary import UNDEFENDED


@dataclass(frozen=True)
class Setup:
    defenses: tuple[Defense, ...] = ()
    kernel: Literal["shared", "alone"] = "shared"
    baseline_boot: tuple[str, ...] = ()
    cpus: int = 1
    sibling: bool = False  # whether the test needs two threads of one core
    # False if nothing in the comparison needs a kernel of ours, so that a lab host keeps its own.
    own_kernel: bool = False
    tree_of: Defense | None = None  # the defense that names the kernel trees of this comparison
    replicate: int = 0
    control: bool = False

    @classmethod
    def of(cls, stack: tuple[Defense, ...], cpus: int = 1) -> "Setup":
        return replace(cls(cpus=cpus).suited_to(stack), defenses=stack)

    @property
    def name(self) -> str:
        return "+".join(defense.name for defense in self.defenses) or UNDEFENDED

    @property
    def variant(self) -> str:
        return "+".join(filter(None, (defense.variant for defense in self.defenses)))

    @property
    def boot(self) -> list[str]:
        return [*self.baseline_boot, *(word for each in self.defenses for word in each.boot)]

    @property
    def label(self) -> str:
        name = f"{self.name}:{self.variant}" if self.variant else self.name
        return f"{name}{' (control)' * self.control}, run {self.replicate + 1}"

    @property
    def boot_key(self) -> str:
        """Setups with one key may share a boot, so a setting alternates with its baseline."""
        if not self.own_kernel:
            return str(self.replicate)
        alone = self.kernel == "alone"
        booted = tuple(each for each in self.defenses if each.boot or (alone and each.kernel))
        tree = self.tree_of.name if self.tree_of else ""
        return " ".join([self.kernel + tree, *self.boot, replace(self, defenses=booted).label])

    def suited_to(self, stack: tuple[Defense, ...]) -> "Setup":
        """This baseline, on the kernel that `stack` has to be compared with."""
        series = [(each, each.kernel) for each in stack if each.kernel]
        if all(its.shared for _, its in series):
            return self
        tree_of = next((each for each, its in series if its.own_tree), None)
        return replace(self, kernel="alone", tree_of=tree_of)

    def needs_kernel(self, arch: str) -> bool:
        theirs = any(each.kernel or arch in each.modules for each in self.defenses)
        return bool(theirs or self.boot or self.kernel == "alone")

    def launcher(self, role: Role) -> str:
        return " ".join(each.launchers[role] for each in self.defenses if role in each.launchers)
