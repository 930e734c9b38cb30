# SPDX-License-Identifier: MIT
"""Running one job on its host, and storing a result for each of its tests whatever happens."""

import sys
from datetime import UTC, datetime
from pathlib import Path

from leakbench.errors import LeakbenchError, Unsupported
from leakbench.formats import benchmarks
from leakbench.hosts import settings
from leakbench.hosts.base import Completed, Host, HostLost
from leakbench.plan.jobs import Job, Step
from leakbench.results.raw import RawFiles, Result
from leakbench.storage import write_atomic

_NO_OUTPUT = Completed(0, b"", b"")


class Runner:
    def __init__(self, job: Job, out: Path, timeout: float | None) -> None:
        self._job, self._out, self._timeout = job, out, timeout
        self._console = f"logs/{job.id}.console.log"
        self._facts: dict[str, str] = {}
        self._kernel_config: str | None = None
        self._waiting = [step for step in job.steps if not self._files(step).finished()]
        if self._waiting and job.target.repeatable:
            # From the top, so that a resumed boot gives the samples of an unbroken one.
            self._waiting = list(job.steps)

    def run(self) -> None:
        if not self._waiting:
            return
        job = self._job
        (self._out / "logs").mkdir(exist_ok=True)
        try:
            for recipe in job.recipes:
                recipe.ensure()
            self._keep_kernel_config()
            console = self._out / self._console
            with job.target.host(job.setup, seed=job.seed, console=console) as host:
                host.install([tree.output for tree in job.trees])
                self._facts = {"Kernel": host.run("uname -r", timeout=60).stdout.decode().strip()}
                with settings.defended(host, job.setup.defenses, job.steps[0].settings):
                    while self._waiting:
                        self._measure(host, self._waiting[0])
                        self._waiting.pop(0)
        except LeakbenchError as error:
            # Even with no test left: a lab host's journal still has what was not put back.
            print(f"leakbench: {error}", file=sys.stderr)
            self.abandon(error)

    def abandon(self, error: LeakbenchError) -> None:
        """Record why the tests that have not run have no result."""
        log = self._console if (self._out / self._console).exists() else None
        for step in self._waiting:
            if not self._files(step).finished():
                self._store(step, _NO_OUTPUT, error, log)

    def _keep_kernel_config(self) -> None:
        """The cache may be gone by the time that somebody asks how the kernel was built."""
        for recipe in self._job.target.recipes(self._job.setup):
            for config in (recipe.output / "config", recipe.output / "boot" / "config"):
                if config.is_file():
                    self._kernel_config = f"kernels/{recipe.key}.config"
                    write_atomic(self._out / self._kernel_config, config.read_bytes())

    def _measure(self, host: Host, step: Step) -> None:
        # Generous: estimates are rough, and a twin shares its cores with builds.
        timeout = self._timeout or 120 + 20 * step.seconds
        script = host.outside(step.script) if step.outside else step.script
        done = host.run(settings.ENVIRONMENT + script, timeout=timeout, measure=True)
        try:
            settings.require_success(done, step.test.benchmark or step.test.subject)
            settings.verify(host, self._job.setup.defenses)
            if step.test.output:
                benchmarks.read(step.test.output, done.stdout, done.stderr)
        except HostLost:
            raise
        except LeakbenchError as error:
            self._store(step, done, error, f"{self._files(step).relative}/stderr.txt")
        else:
            self._job.target.measured(self._job.setup)
            self._store(step, done, None, None)

    def _store(
        self, step: Step, done: Completed, error: LeakbenchError | None, log: str | None
    ) -> None:
        unsupported = isinstance(error, Unsupported)
        result = Result(
            error=str(error) if error and not unsupported else None,
            unsupported=str(error) if unsupported else None,
            log=log,
            kernel_config=self._kernel_config,
            finished=datetime.now(UTC).isoformat(timespec="seconds"),
            seed=self._job.seed,
            facts=self._facts,
            packages={k: v for each in self._job.recipes for k, v in each.versions().items()},
        )
        self._files(step).save(result, done.stdout, done.stderr)

    def _files(self, step: Step) -> RawFiles:
        return RawFiles(self._out, step.test.id)
