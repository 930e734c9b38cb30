# SPDX-License-Identifier: MIT
"""What the user asked for: the options of `leakbench run`, and the workflow's config."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from leakbench.catalog.manifests import Strict, Tier

# `snakemake --config attacks=shin,flush-reload` gives a string.
Names = Annotated[
    list[str], BeforeValidator(lambda given: given.split(",") if isinstance(given, str) else given)
]
Runs = Annotated[int, Field(ge=1, le=1000)]


class Request(Strict):
    platform: str = "local"
    tier: Tier = "quick"
    attacks: Names = []
    victims: Names = []
    workloads: Names = []
    defenses: Names = []
    machines: Names = []
    claims: Names = []
    seed: int = Field(1, ge=0, lt=2**63)
    trials: int | None = Field(None, ge=1, le=10**8)
    repetitions: Runs | dict[str, Runs] | None = None  # for all workloads, or by name
    timeout: float | None = Field(None, gt=0)
    out: str | None = None
    brief: bool = False
    sensitivity: bool = False

    @model_validator(mode="after")
    def _brief_stands_alone(self) -> Self:
        named = self.attacks or self.victims or self.workloads or self.defenses or self.claims
        if self.brief and (named or self.tier != "quick"):
            raise ValueError("--brief chooses what runs by itself; leave it out, or the filters")
        if self.sensitivity and self.platform != "twin":
            raise ValueError("--sensitivity changes a twin's model; use --platform twin")
        return self

    def includes(self, tier: Tier, *, brief: bool) -> bool:
        """Whether a study or a benchmark with these two fields is asked for."""
        return self.tier in (tier, "full") and (brief or not self.brief)

    @property
    def folder(self) -> str:
        return self.out or f"results/{self.platform}"
