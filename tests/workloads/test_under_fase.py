# SPDX-License-Identifier: MIT
"""Modelled context switches on rocket, with each flush and without."""

import pytest

from leakbench.formats import benchmarks
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.results.raw import RawFiles
from leakbench.workflow import runner

pytestmark = pytest.mark.twin


def test_llsf_costs_more_than_no_flush_and_less_than_a_full_one(tmp_path):
    chosen = {"machines": ["rocket"], "workloads": ["lat-ctx"]}
    plan = planner.make(Request(platform="twin", repetitions=1, **chosen))
    totals = {}
    for job in (job for job in plan.jobs.values() if not job.setup.control):
        runner.run(job, tmp_path)
        (test,) = job.tests
        points = list(benchmarks.read(test.output, *RawFiles(tmp_path, test.id).output()))
        assert len(points) == 12
        totals[test.defense] = sum(point.value for point in points)
    # Two runs of the baseline differ by about 1%, so a flush that did nothing would fail this.
    assert totals["none"] * 1.1 < totals["fase-llsf"] < totals["flush-naive"] / 1.1
