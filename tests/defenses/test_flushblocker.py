# SPDX-License-Identifier: MIT
import pytest

pytestmark = pytest.mark.twin


@pytest.mark.parametrize(
    ("mode", "cpus", "evicted", "refused"),
    [
        ("off", 1, 33, 0),
        ("on", 1, 1, 0),
        ("strict", 1, 0, 3),
        ("on", 4, 1, 0),
        pytest.param("strict", 4, 0, 3, marks=pytest.mark.full),
    ],
)
def test_selftests_judge_each_route_by_its_effect(
    boot_with, selftest, mode, cpus, evicted, refused
):
    with boot_with("haswell-ep", "flushblocker", [f"flushblocker={mode}"], cpus=cpus) as host:
        text, failed = selftest(host, "flushblocker-selftest", measure=True)
    assert failed == []
    assert (text.count(": evicted"), text.count(": refused")) == (evicted, refused)
    assert ("gives EINVAL" in text) == (mode != "off")


def test_the_check_fails_when_flushes_are_let_through(project):
    project.workload("lax", "echo 5 > /proc/flushblocker/tolerance || :; echo metric time 1 s")
    arguments = ["--workload", "lax", "--defense", "flushblocker", "--repetitions", 1]
    done = project.run("--platform", "twin", "--machine", "haswell-ep", *arguments)
    assert done.returncode == 1
    (failure,) = project.summary["failures"]
    assert "the check of flushblocker" in failure["reason"]


def test_another_architecture_is_refused(project):
    done = project.leakbench("exec", "--machine", "cortex-a72", "--defense", "flushblocker", "true")
    assert done.returncode == 2
    assert "written for x86_64 only" in done.stderr
