# SPDX-License-Identifier: MIT
"""`run --precision`: the runs that each workload needs, from a pilot."""

import math
import re
from collections.abc import Iterator

from leakbench.errors import BadInput, notice
from leakbench.plan.planner import Plan
from leakbench.report import wording
from leakbench.results.summary import OverheadRow, Summary
from leakbench.stats.overhead import MIN_RUNS
from leakbench.stats.precision import runs_needed

MOST_RUNS = 100


def parse(text: str, plan: Plan) -> float:
    """As a logarithm: the most that an interval may reach to either side."""
    found = re.fullmatch(r"(\d*\.?\d+) ?%", text.strip())
    if not found or not 0 < float(found[1]) < 100:
        raise BadInput(f"--precision: {text!r} is not a percentage above 0; write it like 1%")
    tests = [job.tests[0] for job in plan.jobs.values()]
    costs = [test for test in tests if test.kind == "workload" and test.compared]
    if not costs:
        raise BadInput("--precision is about costs, and this run has none; name a --workload")
    if max(test.replicate for test in costs) + 1 < MIN_RUNS:
        raise BadInput(f"--precision needs a pilot of {MIN_RUNS} runs; raise --repetitions")
    return math.log1p(float(found[1]) / 100)


def _wide(summary: Summary, reach: float) -> Iterator[tuple[OverheadRow, int]]:
    """The rows that miss it, each with the runs that it would take."""
    for row in summary.overhead:
        if (
            row.ratio
            and row.log_error
            and row.df
            and (row.ci_high or 0) > row.ratio * math.exp(reach)
        ):
            yield row, runs_needed(row.runs, row.log_error, row.df, reach)


def repetitions(summary: Summary, reach: float) -> dict[str, int]:
    """For the workloads in which more runs can help. What they cannot reach is not tried."""
    found: dict[str, int] = {}
    for row, runs in _wide(summary, reach):
        if runs <= MOST_RUNS:
            found[row.workload] = max(runs, found.get(row.workload, 0))
    for name, runs in found.items():
        notice(f"after the pilot, {name} gets {runs} runs")
    return found


def tell_misses(summary: Summary, reach: float) -> None:
    worst: dict[tuple[str, str], tuple[OverheadRow, int]] = {}
    for row, runs in sorted(_wide(summary, reach), key=lambda pair: pair[1]):
        worst[row.machine, row.workload] = row, runs
    for row, runs in worst.values():
        assert row.ratio and row.ci_high
        notice(
            f"{row.machine} cannot reach {math.expm1(reach):.2%} on {row.workload}: after "
            f"{row.runs} runs, {wording.metric(row)} under {row.defense} is known to "
            f"{row.ci_high / row.ratio - 1:.2%}. That would take about {runs:,} runs, with "
            "--repetitions; or use a quieter machine, or time it with turns.h"
        )
