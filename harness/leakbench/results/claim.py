# SPDX-License-Identifier: MIT
"""A published finding, and which of our rows to hold beside it."""

import math
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from leakbench.results.stored import Params
from leakbench.results.summary import GEOMEAN, UNDEFENDED, Evidence, Verdict

# Papers give no intervals, so all get one: this share of their effect, and at least one point.
TOLERANCE, LEAST_TOLERANCE = 0.2, 0.01


class Claim(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    id: str
    statement: str
    source: str
    hardware: str
    published: str
    machines: list[str] = []

    attack: str | None = None
    workload: str | None = None
    metric: str = GEOMEAN
    mean_of: list[str] = []  # in place of `metric`: the arithmetic mean of these metrics' ratios
    defense: str
    params: Params = {}
    baseline: str = UNDEFENDED  # as in the study
    # Another defense. The figure is then the share of its overhead that `defense` saves.
    saving_over: str | None = None

    # What was published: a verdict; or a cost ratio, a saving or a number of recovered bits.
    verdict: Verdict | None = None
    figure: float | None = None
    at_most: bool = False  # the figure is a bound
    between: tuple[float, float] | None = None  # a range, which is taken as it stands
    exact: bool = False  # a cost such as a size, which needs no interval if every run agrees
    not_comparable: dict[Evidence | Literal["quick"], str] = {}

    @property
    def defenses(self) -> list[str]:
        return [name for name in (self.defense, self.saving_over, self.baseline) if name]

    @property
    def metrics(self) -> list[str]:
        return self.mean_of or [self.metric]

    @property
    def agreeing(self) -> tuple[float, float] | None:
        if self.figure is None:
            return self.between
        effect = self.figure if self.attack or self.saving_over else self.figure - 1
        reach = max(TOLERANCE * abs(effect), LEAST_TOLERANCE)
        return -math.inf if self.at_most else self.figure - reach, self.figure + reach

    @model_validator(mode="after")
    def _is_decidable(self) -> Self:
        if bool(self.attack) == bool(self.workload):
            raise ValueError("name either an `attack` or a `workload`")
        given = [self.verdict, self.figure, self.between]
        if given.count(None) != len(given) - 1 or (self.verdict and self.workload):
            raise ValueError("give `figure` or `between`, or for an attack either or `verdict`")
        if self.at_most and self.figure is None:
            raise ValueError("`at_most` makes a bound of `figure`; give that too")
        if self.saving_over and (self.attack or self.saving_over in (self.defense, UNDEFENDED)):
            raise ValueError("`saving_over` takes a second defense, and is for a `workload`")
        if self.attack and self.baseline != UNDEFENDED:
            raise ValueError("`baseline` is for a `workload`")
        if self.mean_of and (self.attack or self.saving_over or self.metric != GEOMEAN):
            raise ValueError("`mean_of` is for a `workload`, without `metric` or `saving_over`")
        if len(set(self.mean_of)) < len(self.mean_of):
            raise ValueError("`mean_of` names a metric twice")
        return self
