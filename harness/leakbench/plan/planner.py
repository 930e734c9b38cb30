# SPDX-License-Identifier: MIT
"""The plan for a request: its jobs in order, their builds, and what is left to do."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path

from leakbench.build.recipe import Recipe
from leakbench.catalog.index import Catalog
from leakbench.catalog.manifests import Manifest
from leakbench.errors import BadInput
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target
from leakbench.plan import claimed
from leakbench.plan.jobs import Job, JobMaker
from leakbench.plan.request import Request
from leakbench.plan.selection import comparisons, shares
from leakbench.plan.targets import targets
from leakbench.results.plan import StoredPlan
from leakbench.results.raw import RawFiles
from leakbench.results.summary import Provenance

_RECORDED = ("snakemake", "numpy", "scipy", "pandas", "pyarrow", "matplotlib", "pydantic")


@dataclass(frozen=True)
class Plan:
    request: Request
    catalog: Catalog
    planned: list[Job]  # as the experiments list them, with those that cannot run here

    @cached_property
    def jobs(self) -> dict[str, Job]:
        """The jobs that run, shuffled so that drift favours neither baseline nor defense."""
        runnable = [job for job in self.planned if not job.unsupported]
        chance = random.Random(self.request.seed)
        chance.shuffle(runnable)
        # Jobs that can share a boot stay together.
        turn = {job.setup.boot_key: chance.random() for job in runnable}
        runnable.sort(key=lambda job: (job.setup.replicate, turn[job.setup.boot_key]))
        return {job.id: job for job in runnable}

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        return {key: recipe for job in self.jobs.values() for key, recipe in job.builds.items()}

    @cached_property
    def targets(self) -> dict[str, Target]:
        return {job.target.name: job.target for job in self.planned}

    def pending_setups(self, out: Path) -> dict[Target, list[Setup]]:
        found: dict[Target, list[Setup]] = {}
        for job in self.pending_jobs(out):
            found.setdefault(job.target, []).append(job.setup)
        return found

    def pending_jobs(self, out: Path) -> list[Job]:
        return [
            job
            for job in self.jobs.values()
            if not all(RawFiles(out, step.test.id).finished() for step in job.steps)
        ]

    def warnings(self, out: Path) -> list[str]:
        """The damage that the remaining jobs can do to a lab host, and the machines' notes."""
        tests = (job.steps[0].test for job in self.pending_jobs(out) if job.target.remote)
        found = (
            f"on {test.machine}, {test.subject} {hazard}"
            for test in tests
            if test.kind == "attack" and (hazard := self.catalog.attacks[test.subject].hazard)
        )
        notes = (note for target in self.targets.values() for note in target.notes())
        return [*notes, *dict.fromkeys(found)]

    def pending_recipes(self, out: Path) -> list[Recipe]:
        needed = (recipe for job in self.pending_jobs(out) for recipe in job.recipes)
        missing = (each for recipe in needed if not recipe.built for each in recipe.closure())
        return list({each.key: each for each in missing if not each.built}.values())

    def stored(self) -> StoredPlan:
        tests = [step.test for job in self.planned for step in job.steps]
        names = {name for test in tests for name in (test.subject, *test.defense.split("+"))}
        catalog = self.catalog
        manifests: dict[str, Manifest] = {
            **catalog.attacks,
            **catalog.workloads,
            **catalog.defenses,
        }
        provenance = Provenance(
            runs=[
                {
                    "version": metadata.version("leakbench"),
                    "platform": self.request.platform,
                    "tier": self.request.tier,
                    **({"selection": "brief"} if self.request.brief else {}),
                    "seed": str(self.request.seed),
                }
            ],
            machines={job.target.name: job.target.info for job in self.planned},
            python_packages={name: metadata.version(name) for name in _RECORDED},
            descriptions={name: each.summary for name, each in manifests.items() if name in names},
        )
        claims = claimed.claims(catalog, self.request) or [*catalog.claims.values()]
        return StoredPlan(tests=tests, provenance=provenance, claims=claims)


def _jobs(
    request: Request, catalog: Catalog, like: str = "", dry_run: bool = False
) -> Iterator[Job]:
    for target, share in shares(catalog, request, targets(catalog, request, dry_run=dry_run)):
        if not like or like.startswith(f"{target.name}."):
            for comparison in comparisons(catalog, share, target):
                if not like or like.startswith(f"{target.name}.{comparison.subject.name}."):
                    yield from JobMaker(catalog, request, target).jobs(comparison)


def find_job(request: Request, job_id: str) -> Job | None:
    """One job of the plan, without the cost of planning the rest."""
    return next((job for job in _jobs(request, Catalog(), job_id) if job.id == job_id), None)


def make(request: Request, catalog: Catalog | None = None, *, dry_run: bool = False) -> Plan:
    catalog = catalog or Catalog()
    planned = list(_jobs(request, catalog, dry_run=dry_run))
    if not planned and (named := claimed.claims(catalog, request)):
        places = ", ".join(claimed.places(catalog, named[0]))
        raise BadInput(f"--claim {named[0].id} is not about {request.platform}; it is for {places}")
    if not planned:
        raise BadInput("no experiment matches these options; name an --attack or a --workload")
    plan = Plan(request, catalog, planned)
    for target in plan.targets.values():
        target.require([job.setup for job in plan.jobs.values() if job.target is target])
    return plan
