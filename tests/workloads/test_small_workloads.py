# SPDX-License-Identifier: MIT
"""Each shipped workload gives its figures on each twin, under a defense that uses its marks."""

import pytest

from leakbench.formats import benchmarks
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.results.raw import RawFiles
from leakbench.workflow import runner

pytestmark = pytest.mark.twin


@pytest.mark.parametrize("machine", ["comet-lake", "cortex-a72"])
@pytest.mark.parametrize(
    ("workload", "metrics"),
    [
        ("lmbench", {"lat_ctx 0k", "lat_syscall null", "lat_proc fork+execve"}),
        ("context-switch", {"marked", "unmarked"}),
        ("mark-section", {"enter", "leave"}),
        pytest.param("lighttpd", {"upload"}, marks=pytest.mark.full),
        pytest.param("apache", {"requests"}, marks=pytest.mark.full),
        pytest.param("redis", {"SET", "GET"}, marks=pytest.mark.full),
        pytest.param("processes", {"fork", "exec", "shell-1", "shell-8"}, marks=pytest.mark.full),
    ],
)
def test_it_reports_its_metrics(tmp_path, machine, workload, metrics):
    chosen = {"machines": [machine], "workloads": [workload], "defenses": ["prefence"]}
    plan = planner.make(Request(platform="twin", repetitions=1, **chosen))
    (job,) = (job for job in plan.jobs.values() if job.setup.defenses)
    runner.run(job, tmp_path)
    found = set()
    for test in job.tests:
        files = RawFiles(tmp_path, test.id)
        assert files.result().error is None
        found |= {each.metric for each in benchmarks.read(test.output, *files.output())}
    assert found >= metrics
