# SPDX-License-Identifier: MIT
"""How well `local` measures a cost: builds against themselves, and a planted slowdown of 2%."""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from leakbench.analysis.summarise import analyse
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.results.plan import PLAN
from leakbench.results.summary import OverheadRow
from leakbench.workflow import runner

COMPARISONS, PLANTED_RUNS = 200, 20
# Each step waits for the last, so 2% more of them take 2% longer.
PLANTED = {
    "workloads/chain/chain.c": """#include "turns.h"
#ifndef STEPS
#define STEPS 5000
#endif
static volatile unsigned long state = 1;
static void work(void)
{
	unsigned long value = state;
	for (int step = 0; step < STEPS; step++)
		value = value * value + 1;
	state = value;
}
int main(void) { time_in_turns("chain", work); }
""",
    "workloads/chain/workload.yaml": """{format: 1, name: chain, summary: A chain of products,
  programs: {chain: {sources: [chain.c]}}, benchmarks: {time: {run: chain}}}""",
    "defenses/longer/defense.yaml": """{format: 1, name: longer, summary: Two percent more work,
  cc: "{cc} -DSTEPS=5100"}""",
}


def measured(workload: str, defense: str, seed: int) -> tuple[list[OverheadRow], float]:
    """The times of a quick run, without Snakemake around its jobs, and its seconds."""
    plan = planner.make(Request(workloads=[workload], defenses=[defense], seed=seed))
    jobs = [job for job in plan.jobs.values() if job.tests[0].control == (defense == "none")]
    jobs = [job for job in jobs if job.tests[0].baseline == "none"]
    # Each primitive once.
    jobs = [job.only([t.id for t in job.tests if t.benchmark != "reverse"]) for job in jobs]
    for recipe in jobs[0].recipes:
        recipe.ensure()
    with tempfile.TemporaryDirectory() as folder:
        plan.stored().save(Path(folder) / PLAN)
        start = time.perf_counter()
        for job in jobs:
            runner.run(job, Path(folder))
        seconds = time.perf_counter() - start
        return [row for row in analyse(Path(folder)).overhead if row.unit == "ns"], seconds


@contextmanager
def beside(busy_cores: int) -> Iterator[None]:
    """Work that comes and goes, and streams through the caches."""
    load = "import random, time\nwhile 1:\n for _ in range(random.randrange(400)): bytearray(1<<24)"
    line = [sys.executable, "-c", load + "\n time.sleep(random.random() / 10)"]
    started = [subprocess.Popen(line) for _ in range(busy_cores)]
    try:
        yield
    finally:
        for process in started:
            process.kill()
            process.wait()


def line(label: str) -> str:
    rows: list[OverheadRow] = []
    times = []
    while len(rows) < COMPARISONS:
        found, seconds = measured("crypto", "none", len(rows))
        rows += found
        times.append(seconds / len(found))
    spans = [(row.ci_low or 0, row.ci_high or 0) for row in rows]
    wide = Counter(
        row.metric
        for row, (low, high) in zip(rows, spans, strict=True)
        if not 0.99 <= low <= high <= 1.01
    )
    planted = [measured("chain", "longer", seed)[0][0] for seed in range(PLANTED_RUNS)]
    cells = [
        label,
        f"{median(times):.1f} s",
        f"{median(high - low for low, high in spans) / 2:.2%}",
        ", ".join(f"{count} of {name}" for name, count in wide.most_common()) or "none",
        sum(abs((row.ratio or 0) - 1) <= 0.01 for row in rows),
        sum(low <= 1 <= high for low, high in spans),
        sum((row.ci_low or 0) > 1 for row in planted),
        f"{median(row.ratio or 0 for row in planted):.4f}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    print(
        "| Machine | Time for a primitive | Median reach | Intervals past 1% | Ratios within 1% "
        "| Cover 1 | 2% found | Its median |\n" + "|---" * 8 + "|"
    )
    with tempfile.TemporaryDirectory() as project:
        for name, text in PLANTED.items():
            Path(project, name).parent.mkdir(parents=True, exist_ok=True)
            Path(project, name).write_text(text)
        os.environ["LEAKBENCH_PATH"] = project
        for label, busy_cores in (("Idle", 0), ("Beside a busy core", 1)):
            with beside(busy_cores):
                print(line(label), flush=True)
