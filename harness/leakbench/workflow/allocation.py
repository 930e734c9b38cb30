# SPDX-License-Identifier: MIT
"""What a build or a job asks of a cluster's scheduler, from the plan's estimates."""

import math

from leakbench.build.recipe import Recipe
from leakbench.hosts.twin.target import TwinTarget
from leakbench.plan.jobs import Job

# Two Snakemakes, the step, and either QEMU's translated code or one compiler.
_BASE_MEGABYTES = 1536
_COMPILER_MEGABYTES = 512
_SLOWER_THAN_ESTIMATED = 20


def build_minutes(recipe: Recipe) -> int:
    """Any build may be the one that has to create the Debian root, or to wait for it."""
    return 30 + math.ceil(_SLOWER_THAN_ESTIMATED * recipe.seconds / 60)


def build_megabytes(threads: int) -> int:
    return _BASE_MEGABYTES + _COMPILER_MEGABYTES * threads


def job_minutes(job: Job, timeout: float | None) -> int:
    """Past the tests' own time-outs, which record why a test has no result."""
    seconds = sum(timeout or 120 + _SLOWER_THAN_ESTIMATED * step.seconds for step in job.steps)
    return 10 + math.ceil(seconds / 60)


def job_megabytes(job: Job) -> int:
    guest = job.target.machine.memory.size_mib if isinstance(job.target, TwinTarget) else 0
    return _BASE_MEGABYTES + guest
