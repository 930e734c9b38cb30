# SPDX-License-Identifier: MIT
"""Running one job on its host, and storing a result for each of its tests whatever happens."""

from collections.abc import Callable, Sequence
from pathlib import Path

from leakbench.build import root, tile
from leakbench.errors import LeakbenchError, notice
from leakbench.formats import benchmarks, turns
from leakbench.hosts import settings
from leakbench.hosts.base import Completed, Host, HostLost, TimedOut
from leakbench.hosts.health import KernelWatch
from leakbench.plan.job import Job
from leakbench.results.plan import Test
from leakbench.results.raw import STDERR, RawFiles, Result
from leakbench.storage import write_atomic


def run(job: Job, out: Path) -> None:
    console, waiting, shared = f"logs/{job.id}.console.log", list(job.tests), Result(seed=job.seed)
    (out / "logs").mkdir(parents=True, exist_ok=True)
    try:
        for recipe in job.recipes:
            recipe.ensure()
        shared.packages, shared.kernel_config = job.versions(), _keep_kernel_config(job, out)
        shared.snapshot, shared.fallback = root.snapshot(), root.fallback().get("reason", "")
        if job.circuit:
            rows = tile.rows(job.circuit, str(job.tests[0].params["form"]))
            lines = "".join(f"{row.model_dump_json()}\n" for row in rows)
            RawFiles(out, job.id).save(shared.ended(), lines.encode())
            return
        if not job.on_target:
            from leakbench.workflow import tracing  # it brings pandas, which other jobs do without

            test, done = job.tests[0], tracing.run(job)
            _store(test, done, shared, out, lambda: settings.require_success(done, test.subject))
            return
        with job.target.host(job.setup, seed=job.seed, console=out / console) as host:
            host.install([tree.output for tree in job.trees])
            shared.facts = {"Kernel": host.run("uname -r", timeout=60).stdout.decode().strip()}
            # Only a twin is booted for the job. Any other machine has a past of its own.
            kernel = KernelWatch(host, since_boot=job.target.info.platform == "twin")
            with settings.defended(host, job.setup.defenses, job.settings):
                while waiting:
                    _measure(job, host, kernel, waiting[0], shared, out)
                    waiting.pop(0)
    except LeakbenchError as error:
        # Even with no test left: a lab host's journal still has what was not put back.
        if isinstance(error, TimedOut) and job.tests[0].victim and waiting:
            error = TimedOut(f"{error}; the victim may hang, or need a longer --timeout")
        notice(str(error))
        abandon(waiting, shared.ended(error, console if (out / console).exists() else None), out)


def abandon(tests: Sequence[Test], why: Result, out: Path) -> None:
    for test in tests:
        RawFiles(out, test.id).save(why)


def _keep_kernel_config(job: Job, out: Path) -> str | None:
    """The cache may be gone by the time that somebody asks how the kernel was built."""
    for recipe in job.target.recipes(job.setup) if job.on_target else []:
        for config in (recipe.output / "config", recipe.output / "boot" / "config"):
            if config.is_file():
                if not (out / (name := f"kernels/{recipe.key}.config")).exists():
                    write_atomic(out / name, config.read_bytes())
                return name
    return None


def _measure(
    job: Job, host: Host, kernel: KernelWatch, test: Test, shared: Result, out: Path
) -> None:
    script = host.outside(test.script) if test.outside else test.script
    done = host.run(settings.ENVIRONMENT + script, timeout=job.patience(test), measure=True)

    def accept() -> None:
        kernel.require_quiet()
        settings.require_success(done, test.benchmark or test.subject)
        settings.verify(host, job.setup.defenses)
        if test.output:
            read = turns.read if test.paired == "turns" else benchmarks.read
            read(test.output, done.stdout, done.stderr)
        job.target.measured(job.setup)

    _store(test, done, shared, out, accept)


def _store(
    test: Test, done: Completed, shared: Result, out: Path, accept: Callable[[], None]
) -> None:
    files = RawFiles(out, test.id)
    try:
        accept()
    except HostLost:
        raise
    except LeakbenchError as error:
        result = shared.ended(error, f"{files.relative}/{STDERR}")
    else:
        result = shared.ended()
    files.save(result, done.stdout, done.stderr)
