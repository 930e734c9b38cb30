# SPDX-License-Identifier: MIT
"""Estimates of time and disk, and `run --dry-run`."""

import json
import os
from collections.abc import Iterable

import typer

from leakbench import paths
from leakbench.build import root
from leakbench.build.recipe import Recipe
from leakbench.plan.job import Job
from leakbench.plan.work import Work

_ROOT_SECONDS, _ROOT_MEGABYTES = 60, 600
_REPORT_SECONDS = 8


def seconds(work: Recipe | Job) -> float:
    """Its share of the wall time. Recipes state theirs for two cores."""
    cores = len(os.sched_getaffinity(0))
    if isinstance(work, Recipe):
        return work.seconds * (2 / cores if work.parallel else 1)
    return work.seconds / (max(1, cores // work.setup.cpus) if work.target.repeatable else 1)


def total_seconds(work: Iterable[Recipe | Job]) -> float:
    first_time = 0 if root.location().exists() else _ROOT_SECONDS
    return first_time + sum(map(seconds, work)) + _REPORT_SECONDS


def duration(time: float) -> str:
    return f"{time:.0f} s" if time < 90 else f"{time / 60:.0f} min"


def show(work: Work, as_json: bool) -> None:
    plan, recipes, jobs = work.plan, [*work.builds.values()], work.left
    cache = sum(recipe.megabytes for recipe in recipes)
    cache += 0 if root.location().exists() else _ROOT_MEGABYTES
    results = sum(0.05 + test.trials * 1e-4 for job in jobs for test in job.tests)
    time = total_seconds([*recipes, *jobs]) if jobs else 0
    setups = work.setups.items()
    time += max((t.reboot_seconds * len(t.reboots(its)) for t, its in setups), default=0)
    skipped = [
        f"{job.target.name}: {job.label}: {job.unsupported}"
        for job in plan.planned
        if job.unsupported
    ]
    changes = [f"{t.name}: {change}" for t, its in setups for change in t.changes(its)]
    changes += dict.fromkeys(
        f"{job.target.name}: during tests, and restored after: set {setting.name} for "
        f"{job.tests[0].subject}"
        for job in jobs
        if job.target.remote
        for setting in job.settings
    )
    lists = {
        "builds": [recipe.name for recipe in recipes],
        "jobs": [f"{job.target.name}: {job.label}" for job in jobs],
        "changes": changes,
        "unsupported": skipped,
    }
    if as_json:
        sizes = {"cache_megabytes": round(cache), "results_megabytes": round(results, 1)}
        typer.echo(json.dumps(lists | {"seconds": round(time)} | sizes, indent=1))
        return
    for title, lines in lists.items():
        if lines:
            typer.echo("\n  ".join([f"{title.capitalize()} ({len(lines)}):", *lines]))
    if done := len(plan.jobs) - len(jobs):
        typer.echo(f"Already done: {done} jobs.")
    disk = f"{cache:,.0f} MB in {paths.cache()}, {results:.1f} MB in {work.out}"
    typer.echo(f"Estimate: {duration(time)}; {disk}.")
