# SPDX-License-Identifier: MIT
"""The fields of a circuit's manifest: RTL that a hardware defense adds to a processor."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from leakbench.catalog.manifests import File, Manifest, Name, Strict, Variable

# Yosys splits its commands at spaces and semicolons.
Source = Annotated[File, Field(pattern=r"^\w[\w./-]*$")]
Parameters = dict[Variable, Annotated[int, Field(ge=0, lt=2**31)]]


class PublishedArea(Strict):
    source: str
    modules: dict[Variable, dict[Name, tuple[int, int]]]  # by form, LUTs and flip-flops


class Circuit(Manifest):
    sources: list[Source] = []  # packages first; with none, the circuit is Rocket's tile
    top: Variable
    # The first is the baseline. A form of Rocket's tile is a list of patches to Rocket Chip.
    forms: dict[Name, Parameters | list[File]] = Field(min_length=1)
    published: PublishedArea | None = None

    @property
    def modules(self) -> list[str]:
        return list(dict.fromkeys([self.top, *(self.published.modules if self.published else [])]))

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        if any(isinstance(form, list) == bool(self.sources) for form in self.forms.values()):
            raise ValueError("forms: give parameters with `sources`, or lists of patches without")
        return self
