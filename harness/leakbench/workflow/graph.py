# SPDX-License-Identifier: MIT
"""The plan as the Snakefile sees it: inputs and resources for each rule."""

import os
import shlex
import sys
from collections.abc import Container, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn

from leakbench import paths
from leakbench.build.recipe import Recipe
from leakbench.catalog import reader
from leakbench.errors import LeakbenchError
from leakbench.hosts.lab import hostfile, owner
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.results.plan import PLAN
from leakbench.workflow import stamps, steps

_HELD_UNTIL_EXIT = ExitStack()
# A job on a cluster reads the Snakefile again in another folder, but inherits our environment.
_OUT = "LEAKBENCH_WORKFLOW_OUT"


def _stop(error: LeakbenchError) -> NoReturn:
    print(f"leakbench: {error}", file=sys.stderr, flush=True)
    os._exit(error.exit_status)  # Snakemake would bury an exception in a traceback


def _require_planned(name: str, planned: Container[str]) -> None:
    """A submitted job plans anew, perhaps long after it got its name."""
    if name not in planned:
        _stop(steps.changed(name))


class Graph:
    def __init__(self, config: Mapping[str, object], *, executing: bool, submitted: bool) -> None:
        # Steps run in the results folder, where a relative setting would mean something else.
        os.environ["LEAKBENCH_CACHE"] = str(paths.cache())
        os.environ["LEAKBENCH_PATH"] = ":".join(map(str, paths.search_path()[1:]))
        os.environ["LEAKBENCH_HOSTS"] = str(hostfile.folder())
        try:
            request = reader.validate(dict(config), Request, "--config")
            self.out = Path(os.environ[_OUT] if submitted else request.folder).resolve()
            if submitted:
                request = request.model_copy(update={"out": str(self.out)})
            self.plan = planner.make(request, dry_run=not (executing or submitted))
            for warning in [] if owner.inherited() else self.plan.warnings(self.out):
                print(f"leakbench: warning: {warning}", file=sys.stderr, flush=True)
            os.environ.update(owner.environment())
            os.environ[_OUT] = str(self.out)
            if executing:
                _HELD_UNTIL_EXIT.enter_context(stamps.claim(self.out))
                stamps.prepare(self.plan, self.out)
        except LeakbenchError as error:
            _stop(error)
        # A submitted job makes its own Graph, so the parent is always on the step's node.
        self.step = shlex.join(
            [sys.executable, "-m", "leakbench.workflow.steps", f"--parent={os.getpid()}"]
        )
        # A dry run has not written one.
        self.stored_plan = [PLAN] * (executing or (self.out / PLAN).exists())
        self.repeatable = all(job.target.repeatable for job in self.plan.jobs.values())
        self._unbuilt = {recipe.key for recipe in self.plan.pending_recipes(self.out)}
        self._users = {key: job.id for job in self.plan.jobs.values() for key in job.builds}
        pending = [job.id for job in self.plan.pending_jobs(self.out) if not job.target.repeatable]
        self._previous: dict[str, str] = {}
        last: dict[str, str] = {}
        for job_id in pending:
            machine = self.plan.jobs[job_id].target.name
            if machine in last:
                self._previous[job_id] = last[machine]
            last[machine] = job_id

    def _builds(self, recipes: Iterable[Recipe]) -> list[str]:
        return [stamps.build(recipe.key) for recipe in recipes if recipe.key in self._unbuilt]

    def before_build(self, key: str) -> list[str]:
        _require_planned(key, self.plan.recipes)
        return self._builds(self.plan.recipes[key].dependencies())

    def user_of(self, key: str) -> str:
        """A job that needs this build."""
        return self._users[key]

    def before_job(self, job_id: str) -> list[str]:
        """Its builds. A measurement also waits for all other builds, and for its turn."""
        _require_planned(job_id, self.plan.jobs)
        job = self.plan.jobs[job_id]
        if job.target.repeatable:
            return self._builds(job.recipes)
        if job_id in self._previous:
            return [stamps.job(self._previous[job_id])]
        return self._builds(self.plan.recipes.values())

    def build_threads(self, key: str, cores: int) -> int:
        return cores if self.plan.recipes[key].parallel else 1

    def job_threads(self, job_id: str) -> int:
        job = self.plan.jobs[job_id]
        return 0 if job.target.remote else job.setup.cpus

    def jobs_of_host(self, name: str) -> list[str]:
        return [stamps.job(job.id) for job in self.plan.jobs.values() if job.target.name == name]

    def all_hosts(self) -> list[str]:
        used = (job.target for job in self.plan.jobs.values())
        return sorted({stamps.handed_back(target.name) for target in used if target.remote})

    def all_jobs(self) -> list[str]:
        return [stamps.job(job_id) for job_id in self.plan.jobs]
