# SPDX-License-Identifier: MIT
"""A plan held against a results folder and the cache: what is done, and what is left."""

from pathlib import Path

from leakbench.build import root
from leakbench.build.recipe import Recipe
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target
from leakbench.plan.job import Job
from leakbench.plan.planner import Plan
from leakbench.results import versions
from leakbench.results.raw import RawFiles


class Work:
    """It only reads. A measured job that was cut short is in both `done` and `left`, in parts."""

    def __init__(self, plan: Plan, out: Path) -> None:
        self.plan, self.out = plan, out.resolve()
        self.done: list[Job] = []
        self.left: list[Job] = []
        self.damaged: list[Path] = []
        self.outdated: dict[str, str] = {}  # finished tests, and how their packages have changed
        for job in plan.jobs.values():
            every, finished = {test.id for test in job.tests}, self._finished(job)
            # A twin starts from the top, to give the samples of an unbroken boot.
            if job.target.repeatable and finished != every:
                finished = set()
            self.done += [job.only(finished)] if finished else []
            self.left += [job.only(every - finished)] if finished != every else []
        self.builds = self._builds()

    def _finished(self, job: Job) -> set[str]:
        found = set()
        for test in job.tests:
            files = RawFiles(self.out, test.id)
            if damage := files.damage():
                self.damaged.append(damage)
            elif (result := files.result()) and not result.error:
                if change := versions.change(result.packages, job.versions()):
                    self.outdated[test.id] = change
                else:
                    found.add(test.id)
        return found

    def _builds(self) -> dict[str, Recipe]:
        """Those that the cache lacks, by id."""
        seen: dict[str, Recipe | None] = {}

        def visit(recipe: Recipe) -> None:
            if recipe.id not in seen:
                seen[recipe.id] = None
                if not recipe.built or recipe.damage:
                    for each in recipe.dependencies():
                        visit(each)
                    seen[recipe.id] = recipe

        for recipe in self.recipes:
            visit(recipe)
        return {name: recipe for name, recipe in seen.items() if recipe}

    @property
    def recipes(self) -> list[Recipe]:
        """Those of the jobs that are left, built or not."""
        return list({each.id: each for job in self.left for each in job.recipes}.values())

    @property
    def setups(self) -> dict[Target, list[Setup]]:
        found: dict[Target, list[Setup]] = {}
        for job in self.left:
            if job.on_target:
                found.setdefault(job.target, []).append(job.setup)
        return found

    def warnings(self) -> list[str]:
        found = [note for target in self.plan.targets.values() for note in target.notes()]
        for test in (job.tests[0] for job in self.left if job.target.remote):
            if test.kind == "attack" and (hazard := self.plan.catalog.attacks[test.subject].hazard):
                found.append(f"on {test.machine}, {test.subject} {hazard}")
        found += [f"{file} is damaged, so its test runs again" for file in self.damaged]
        if self.outdated:
            found.append(self.superseding)
        if self.left and (fallback := root.fallback()):
            found.append(
                f"builds use the Debian snapshot {fallback['snapshot']}, because "
                f"{fallback['reason']}; delete {root.fallback_file()} to try current packages again"
            )
        return list(dict.fromkeys(found))

    @property
    def superseding(self) -> str:
        return f"{self.changes}, so those run again; their results move to superseded/"

    @property
    def changes(self) -> str:
        first = next(iter(self.outdated.values()))
        return f"{len(self.outdated)} finished tests had other Debian packages ({first} now)"
