# SPDX-License-Identifier: MIT
"""What a build or a job asks of a cluster's scheduler, from the plan's estimates."""

import math

from leakbench.build.recipe import Recipe
from leakbench.hosts.twin.target import TwinTarget
from leakbench.plan.job import Job

# Two Snakemakes, the step, and either QEMU's translated code or one compiler.
_BASE_MEGABYTES = 1536
_COMPILER_MEGABYTES = 512
_SLOWER_THAN_ESTIMATED = 20


def build_minutes(recipe: Recipe) -> int:
    """It may have to wait for another build in the same workspace."""
    return 30 + math.ceil(_SLOWER_THAN_ESTIMATED * recipe.seconds / 60)


def build_megabytes(threads: int) -> int:
    return _BASE_MEGABYTES + _COMPILER_MEGABYTES * threads


def job_minutes(job: Job) -> int:
    """Past the tests' own time-outs, which record why a test has no result."""
    seconds = sum(map(job.patience, job.tests))
    return 10 + math.ceil(seconds / 60)


def job_megabytes(job: Job) -> int:
    guest = job.target.machine.memory.size_mib if isinstance(job.target, TwinTarget) else 0
    return _BASE_MEGABYTES + guest
