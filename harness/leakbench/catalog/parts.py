# SPDX-License-Identifier: MIT
"""The fields of a part's manifest."""

from typing import Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from leakbench.catalog.manifests import ArchName, Manifest, Name, Strict, Variable

Kind = Literal["replacement", "index", "inclusion", "prefetcher", "control"]
SHIPPED = "platforms/twin/parts/*/part.yaml"
SOURCE = "part.c"


class Parameter(Strict):
    default: int
    least: int = Field(0, ge=0)
    most: int = Field(2**31 - 1, lt=2**64)

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        if not self.least <= self.default <= self.most:
            raise ValueError(f"the default must be from {self.least} to {self.most}")
        return self


class Part(Manifest):
    kind: Kind
    arches: list[ArchName] = []  # none means all
    parameters: dict[Variable, Parameter] = {}
    mechanisms: list[Name] = []  # what a machine with it can claim

    @model_validator(mode="after")
    def _has_its_source(self, info: ValidationInfo) -> Self:
        if info.context and not (info.context["folder"] / SOURCE).is_file():
            raise ValueError(f"there is no {SOURCE} beside it; give the part's C file that name")
        return self
