# SPDX-License-Identifier: MIT
"""The plan for a request: its jobs in order, and their builds."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from itertools import product

from leakbench.build.recipe import Recipe
from leakbench.catalog.index import Catalog
from leakbench.catalog.manifests import Attack, Manifest
from leakbench.errors import BadInput
from leakbench.hosts.target import Target
from leakbench.hosts.twin.target import TwinTarget
from leakbench.plan import area, claimed, sensitivity
from leakbench.plan.job import Job
from leakbench.plan.jobs import JobMaker
from leakbench.plan.request import Request
from leakbench.plan.selection import Comparison, comparisons, shares
from leakbench.plan.targets import targets
from leakbench.results.plan import StoredPlan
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
        # Jobs that can share a boot stay together, and inside it those that are compared.
        boots = {job.setup.boot_key: chance.random() for job in runnable}
        groups = {job.tests[0].group: chance.random() for job in runnable}
        runnable.sort(
            key=lambda job: (
                job.setup.replicate,
                boots[job.setup.boot_key],
                groups[job.tests[0].group],
            )
        )
        return {job.id: job for job in runnable}

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        return {key: recipe for job in self.jobs.values() for key, recipe in job.builds.items()}

    @cached_property
    def targets(self) -> dict[str, Target]:
        return {job.target.name: job.target for job in self.planned if not job.target.change}

    def stored(self) -> StoredPlan:
        tests = [test for job in self.planned for test in job.tests]
        names = {name for test in tests for name in (test.subject, *test.defense.split("+"))}
        names |= {*self.request.victims}
        catalog = self.catalog
        manifests: dict[str, Manifest] = {
            **catalog.circuits,
            **catalog.victims,
            **catalog.attacks,
            **catalog.workloads,
            **catalog.defenses,
        }
        attacks = [its for name, its in catalog.attacks.items() if name in names]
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
            victims=list(dict.fromkeys(self.request.victims)),
            channels={its.name: its.through for its in attacks if its.through},
            forms={its.name: its.every_form for its in attacks},
        )
        claims = claimed.claims(catalog, self.request) or [*catalog.claims.values()]
        return StoredPlan(tests=tests, provenance=provenance, claims=claims)


def _jobs(request: Request, catalog: Catalog, dry_run: bool) -> Iterator[Job]:
    for target, share in shares(catalog, request, targets(catalog, request, dry_run=dry_run)):
        found = comparisons(catalog, share, target)
        for comparison in found:
            yield from JobMaker(catalog, request, target).jobs(comparison)
        yield from area.jobs(catalog, request, target)
        if request.sensitivity and isinstance(target, TwinTarget):
            for changed, comparison in product(sensitivity.targets(target), filter(_timed, found)):
                yield from JobMaker(catalog, request, changed).jobs(comparison)


def _timed(comparison: Comparison) -> bool:
    """Whether it has verdicts that the machine's model can change."""
    subject = comparison.subject
    return isinstance(subject, Attack) and not (subject.modelled or subject.traces)


def make(request: Request, catalog: Catalog | None = None, *, dry_run: bool = False) -> Plan:
    catalog = catalog or Catalog()
    planned = list(_jobs(request, catalog, dry_run))
    if not planned and (named := claimed.claims(catalog, request)):
        places = ", ".join(claimed.places(catalog, named[0]))
        raise BadInput(f"--claim {named[0].id} is not about {request.platform}; it is for {places}")
    if not planned:
        raise BadInput("no experiment matches these options; name an --attack or a --workload")
    plan = Plan(request, catalog, planned)
    for target in plan.targets.values():
        its = (job for job in plan.jobs.values() if job.target is target and job.on_target)
        target.require([job.setup for job in its])
    return plan
