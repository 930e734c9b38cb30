# SPDX-License-Identifier: MIT
"""The fields of an experiment: which attacks, workloads and defenses meet, and where."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from leakbench.catalog.manifests import BootParameter, Manifest, Name, Strict, Tier
from leakbench.results.claim import Claim
from leakbench.results.summary import UNDEFENDED

EVERY = "*"  # among a leakage study's attacks or defenses, all that the catalog has
GUEST, CROSS_VM = "guest", "cross-vm"  # the scopes of a workload and of an attack under KVM


class Study(Strict):
    defenses: list[str] = []
    victims: list[Name] = []  # in place of the attacks' or the workloads' own
    machines: list[Name] = []  # twin machines and platforms; none means all
    tier: Tier = "quick"
    brief: bool = True  # false keeps a user's study out of `run --brief`
    # shared: one image with every series, and the baseline has them off.
    # alone: each series by itself, and the baseline is the unpatched kernel.
    kernel: Literal["shared", "alone"] = "shared"
    boot: list[BootParameter] = []

    @property
    def subjects(self) -> list[str]:
        return []

    @property
    def uses_guests(self) -> bool:
        return False


class LeakageStudy(Study):
    attacks: list[Name | Literal["*"]] = Field(min_length=1)
    params: dict[Name, list[Name]] = {}
    every_form: bool = False  # all values of all parameters, in place of `params`

    @property
    def subjects(self) -> list[str]:
        return self.attacks

    @property
    def uses_guests(self) -> bool:
        return CROSS_VM in self.params.get("scope", [])


class OverheadStudy(Study):
    workloads: list[Name] = Field(min_length=1)
    baseline: str = UNDEFENDED  # the defense that the others are compared with
    scope: Literal["host", "guest"] = "host"  # guest: inside a KVM guest, on both sides

    @property
    def subjects(self) -> list[str]:
        return self.workloads

    @property
    def uses_guests(self) -> bool:
        return self.scope == GUEST


class Experiment(Manifest):
    leakage: list[LeakageStudy] = []
    overhead: list[OverheadStudy] = []
    claims: list[Claim] = []

    @property
    def studies(self) -> list[Study]:
        return [*self.leakage, *self.overhead]


def spelt_out(names: Iterable[str], every: Iterable[str]) -> list[str]:
    return [each for name in names for each in (sorted(every) if name == EVERY else [name])]
