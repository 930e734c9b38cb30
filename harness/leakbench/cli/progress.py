# SPDX-License-Identifier: MIT
"""Progress and time left, read from the files that finished steps leave."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from leakbench.build.recipe import Recipe
from leakbench.cli import estimate
from leakbench.errors import printable
from leakbench.plan.job import Job
from leakbench.results.raw import RESULT, RawFiles
from leakbench.workflow import files, launch
from leakbench.workflow.edition import Edition


def follow(workflow: subprocess.Popen[bytes], edition: Edition) -> None:
    plan, out = edition.work.plan, edition.work.out
    begun = (out / edition.file).stat().st_mtime
    left: dict[Path, Recipe | Job] = {
        out / files.build(name): recipe for name, recipe in edition.work.builds.items()
    }
    left |= {RawFiles(out, job.tests[-1].id).folder / RESULT: job for job in edition.work.left}
    count, planned = len(left), estimate.total_seconds(left.values())
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    if left:
        console.print(f"{plan.request.platform}: {count} steps, about {estimate.duration(planned)}")
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    start = last_step = time.monotonic()
    unfinished = planned
    # Redrawn seldom, and from this thread alone: a measurement may be running beside us.
    bar = Progress(
        *columns,
        console=console,
        auto_refresh=False,
        transient=True,
        disable=not console.is_terminal,
    )
    with bar, (out / launch.NOTICES).open(errors="replace") as notices:
        task = bar.add_task("", total=1)
        while workflow.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                workflow.wait(0.5)
            for line in notices.readlines():
                console.print(printable(line.rstrip()))
            done = [left.pop(file) for file in list(left) if _written(file) >= begun]
            now = time.monotonic()
            if done:
                last_step, unfinished = now, estimate.total_seconds(left.values())
            remaining = _remaining(planned, unfinished, last_step - start)
            remaining = max(remaining - (now - last_step), remaining / 5)
            status = f"[{count - len(left)}/{count}] about {estimate.duration(remaining)} left"
            for work in done:
                console.print(printable(f"{status}: {_describe(work)}"))
            share = (now - start) / (now - start + remaining)
            bar.update(task, completed=share, description=status, refresh=True)


def _written(file: Path) -> float:
    try:
        return file.stat().st_mtime
    except FileNotFoundError:
        return 0


def _remaining(planned: float, unfinished: float, elapsed: float) -> float:
    """The estimate for what is unfinished, scaled by how the estimates have held so far."""
    trust = 60
    return unfinished * (elapsed + trust) / (planned - unfinished + trust)


def _describe(work: Recipe | Job) -> str:
    if isinstance(work, Job):
        return f"ran {work.label} on {work.target.name}"
    return f"built {work.name}" if work.built else f"could not build {work.name}"
