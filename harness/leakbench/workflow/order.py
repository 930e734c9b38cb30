# SPDX-License-Identifier: MIT
"""What each build and job waits for, as files of the results folder.

A name holds the hash of all that its file was made from, so the age of those files says nothing.
Only a step that is due has `fresh` inputs. For any other they are `earlier`, Snakemake's `ancient`.
Snakemake overlooks a forced step behind such an input, so a forced step counts as due.
"""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from leakbench.plan.job import PART, Job
from leakbench.plan.work import Work
from leakbench.results.plan import PLAN
from leakbench.results.raw import FILES, RESULT
from leakbench.workflow import files

Inputs = tuple[list[str], list[str]]  # the fresh, and the earlier


def rule_of(job: Job) -> str:
    several = PART in job.tests[0].id
    return "run_job_" + re.sub(r"\W", "_", job.tests[0].subject) if several else "run_job"


class Order:
    def __init__(self, work: Work, forced: Collection[str]) -> None:
        """`forced` has the rules and the files that the user forces."""
        self._work = work
        self._forced = {*forced, *(str(Path(name).resolve()) for name in forced)}
        self._recorded = {name for name in work.plan.recipes if self._has(files.build(name))}
        due = [*work.left, *filter(self._is_forced, work.done)]
        self._due = {job.tests[0].id for job in due}
        self._jobs = {job.tests[0].id: job for job in (*work.done, *work.left)}
        # Measurements take turns in the plan's order, those that are due after the others.
        turn = {name: index for index, name in enumerate(work.plan.jobs)}
        self._previous: dict[str, Job] = {}
        last: dict[str, Job] = {}
        for name in sorted(self._jobs, key=lambda n: (n in self._due, turn[self._jobs[n].id])):
            job = self._jobs[name]
            if not job.target.repeatable and job.target.name in last:
                self._previous[name] = last[job.target.name]
            last[job.target.name] = job

    def before_build(self, name: str) -> Inputs:
        *below, _ = (each.id for each in self._work.plan.recipes[name].closure())
        return self._after(below, name in self._work.builds or self._forces([*below, name]))

    def before_job(self, test_id: str) -> Inputs:
        """Of the job that starts with that test. The first measurement waits for every build."""
        job, previous, due = self._jobs[test_id], self._previous.get(test_id), test_id in self._due
        first = not previous or due != (previous.tests[0].id in self._due)
        builds = self._work.plan.recipes if first and not job.target.repeatable else job.builds
        fresh, earlier = self._after(builds, due)
        if previous:
            inputs = fresh if due and not first else earlier
            inputs.append(f"runs/{previous.tests[-1].id}/{RESULT}")
        return fresh, earlier

    def _after(self, recipes: Iterable[str], due: bool) -> Inputs:
        """A build that was in the cache all along has no file here, and needs none."""
        known = self._recorded | self._work.builds.keys() if due else self._recorded
        records = [files.build(name) for name in dict.fromkeys(recipes) if name in known]
        if due:
            return [files.PACKAGES, *records], []
        return [], [*filter(self._has, [files.PACKAGES]), *records]

    def _has(self, name: str) -> bool:
        return (self._work.out / name).exists()

    def _named(self, rules: Iterable[str], names: Iterable[str]) -> bool:
        return not self._forced.isdisjoint([*rules, *(str(self._work.out / n) for n in names)])

    def _forces(self, recipes: Iterable[str]) -> bool:
        """Whether one of these builds is forced, or a step before all builds."""
        records = [files.build(name) for name in recipes if name in self._recorded]
        rules = ["plan", "packages", *["build"] * bool(records)]
        return bool(self._forced) and self._named(rules, [PLAN, files.PACKAGES, *records])

    def _is_forced(self, job: Job) -> bool:
        own = (f"runs/{test.id}/{name}" for test in job.tests for name in FILES)
        return self._forces(job.builds) or self._named([rule_of(job)], own)
