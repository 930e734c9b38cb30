# SPDX-License-Identifier: MIT
"""One start of a host, with the tests that it runs."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from leakbench.build.recipe import Recipe
from leakbench.catalog.circuits import Circuit
from leakbench.catalog.manifests import Setting
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target
from leakbench.results import versions
from leakbench.results.plan import Test

# A job's only test has the job's id. One of several adds this and its benchmark.
PART = "@"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Job:
    """On the twin, one boot."""

    target: Target
    setup: Setup
    seed: int
    trees: list[Recipe]
    tests: list[Test]
    settings: tuple[Setting, ...] = ()  # those of its attack, workload and victim
    timeout: float | None = None  # the user's, for each test
    circuit: Circuit | None = None  # which it only synthesises

    @property
    def id(self) -> str:
        return self.tests[0].id.partition(PART)[0]

    @property
    def label(self) -> str:
        return self.tests[0].model_copy(update={"benchmark": None}).label

    @property
    def unsupported(self) -> str | None:
        return self.tests[0].unsupported

    @property
    def recipes(self) -> list[Recipe]:
        return [*(self.target.recipes(self.setup) if self.on_target else []), *self.trees]

    @property
    def on_target(self) -> bool:
        """False if the target only says what to build for."""
        return not (self.tests[0].traces or self.circuit)

    @cached_property
    def builds(self) -> dict[str, Recipe]:
        """Its recipes and all that they need, by id, each after what it needs."""
        return {each.id: each for recipe in self.recipes for each in recipe.closure()}

    @property
    def seconds(self) -> float:
        return self.target.start_seconds + sum(test.seconds for test in self.tests)

    def patience(self, test: Test) -> float:
        """Generous: estimates are rough, and a twin shares its cores with builds."""
        return self.timeout or 120 + 20 * test.seconds

    def versions(self) -> dict[str, str]:
        """The Debian packages that build and run it, as far as they are here."""
        return versions.merged(recipe.versions() for recipe in self.recipes)

    def only(self, test_ids: Collection[str]) -> "Job":
        return replace(self, tests=[test for test in self.tests if test.id in test_ids])
