# SPDX-License-Identifier: MIT
"""A kernel's warning or taint fails the test that caused it, and no other."""

import pytest

pytestmark = pytest.mark.twin
METRIC = "echo metric time 1 s"
WARN = "echo 'WARNING: CPU: 0 PID: 1 at planted' > /dev/kmsg"


@pytest.mark.parametrize(
    ("cause", "reason"),
    [
        (WARN, "the kernel reported: WARNING: CPU: 0 PID: 1 at planted"),
        ("echo 32 > /proc/sys/kernel/tainted", "the kernel became tainted (B)"),
    ],
    ids=["warning", "taint"],
)
def test_a_complaint_fails_its_benchmark_alone(project, cause, reason):
    scripts = {"a": METRIC, "b": f"{cause}; {METRIC}", "c": METRIC}
    project.workload("noisy", "", benchmarks={name: {"run": its} for name, its in scripts.items()})
    done = project.run("--machine", "comet-lake", "--workload", "noisy", "--repetitions", 1)
    assert done.returncode == 1
    assert {reason in each["reason"] for each in project.summary["failures"]} == {True}
    results = [path.read_text() for path in project.out.glob("runs/*/result.json")]
    assert sum(reason in text for text in results) * len(scripts) == len(results)


def test_a_warning_voids_exec(project):
    done = project.leakbench("exec", "--machine", "comet-lake", "--", "bash", "-c", WARN)
    assert done.returncode == 125
    assert "the kernel reported: WARNING" in done.stderr
