# SPDX-License-Identifier: MIT
"""Paired costs: their plan, their analysis, and two live builds that take turns."""

import json

import numpy as np
import pytest

from leakbench.errors import BadInput
from leakbench.formats import turns
from leakbench.hosts.local.target import conditions
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.results.raw import RawFiles, Result
from leakbench.stats.overhead import Sample, cost
from leakbench.stats.precision import runs_needed

# No test asserts a time, so its clock is one that the work itself advances.
PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include "clock.h"
static double now;
#define nanoseconds() now
#include "turns.h"
#ifndef COST
#define COST 1000
#endif
static FILE *diary;
static void work(void)
{
	now += COST * (getenv("SLOWER") ? 3 : 1);
	if (diary)
		fputc(COST == 1000 ? 'b' : 'd', diary), fflush(diary);
}
int main(int argc, char **argv)
{
	diary = argc > 1 ? fopen(argv[1], "a") : NULL;
	time_in_turns("work", work);
	return COST == 13 ? (fputs("wrong sum\n", stderr), 1) : 0;
}
"""


def workload(project, script="w", source=PROGRAM, **fields):
    project.write("workloads/w/w.c", source)
    project.workload("w", script, **{"programs": {"w": {"sources": ["w.c"]}}} | fields)


def planned(**request):
    return planner.make(Request(workloads=["w"], defenses=["d"], **request), dry_run=True)


@pytest.mark.toolchain
def test_live_builds_take_turns(project):
    # The number of times that the calls pass from one build to the other.
    count = "echo metric changes $(tr -s bd < /tmp/diary | wc -c) times"
    workload(project, f"/usr/local/bin/w /tmp/diary; {count}")
    project.defense("d", cc="{cc} -DCOST=1500")
    project.defense("launched", launchers={"workload": "env SLOWER=1"})
    project.defense("wrong", cc="{cc} -DCOST=13")
    project.defense("idle", cc="{cc} -DUNUSED")
    names = [f"--defense={name}" for name in ("d", "launched", "wrong", "idle")]
    assert project.run("--workload", "w", "--repetitions", 3, *names).returncode == 1
    rows = {(row["defense"], row["metric"]): row for row in project.summary["overhead"]}
    ratios = [rows[name, "work"]["ratio"] for name in ("none", "d", "launched")]
    assert ratios == pytest.approx([1, 1.5, 3])
    assert (rows["d", "work"]["paired"], rows["d", "work"]["runs"]) == ("turns", 3)
    assert rows["d", "changes"]["defense_mean"] > 100
    assert "wrong sum" in rows["wrong", "geomean"]["reason"]
    assert "never reached the code" in rows["idle", "geomean"]["reason"]
    assert rows["idle", "geomean"]["ratio"] is rows["wrong", "geomean"]["ratio"] is None


def side(name, *times):
    printed = " ".join(map(str, times))
    return f"leakbench-side {name}\nturns w {printed}\nmetric w {np.median(times)} ns\n\n"


def test_a_ratio_comes_from_the_rounds_and_not_from_two_medians():
    # The machine becomes twice as slow in the middle of the third round.
    text = side("baseline", 10, 10, 10, 20, 20) + side("defended", 11, 11, 22, 22, 22)
    (before,), (after,) = turns.read("metrics", text.encode())
    assert after.value / before.value == pytest.approx(1.1)
    with pytest.raises(BadInput, match="a name of its own"):
        turns.read("metrics", text.replace("metric", "turns w 1\nmetric").encode())


def test_one_slow_process_does_not_move_a_run():
    times = [(100, 110)] * 7 + [(100, 145)]
    text = "".join(side("baseline", *[a] * 5) + side("defended", *[b] * 5) for a, b in times)
    before, after = (sum(m.value for m in each) for each in turns.read("metrics", text.encode()))
    assert after / before == pytest.approx(1.1)


@pytest.mark.parametrize(("every", "expected"), [(None, 2), (10, 2.4), (25, 2.16)])
def test_a_cost_that_comes_now_and_then_counts_and_an_interruption_does_not(every, expected):
    rng, text = np.random.default_rng(0), ""
    for _ in range(8):
        old, new = rng.normal(100, 1, 100), rng.normal(200, 2, 100)
        if every:
            new[::every] += 400
        else:
            old[rng.choice(100, 2)] += 4000
            new[rng.choice(100, 5)] += 4000
        text += side("baseline", *old) + side("defended", *new)
    before, after = turns.read("metrics", text.encode())
    ratios = [new.value / old.value for old, new in zip(before, after, strict=True)]
    assert ratios == pytest.approx([expected] * 8, rel=0.01)


@pytest.mark.parametrize(
    ("source", "platform", "grain", "jobs"),
    [(PROGRAM, "local", "turns", 10), ("", "local", "runs", 15), (PROGRAM, "twin", None, 9)],
    ids=["turns", "runs", "twin"],
)
def test_the_grain_is_the_finest_that_there_is(project, source, platform, grain, jobs):
    workload(project, source=source)
    project.defense("d", cc="{cc} -O0")
    plan = planned(platform=platform, machines=["comet-lake"] * (platform == "twin"))
    assert [job.tests[0].paired for job in plan.jobs.values()] == [grain] * jobs


def test_the_runs_of_a_pair_are_neighbours():
    request = Request(platform="intel", workloads=["lmbench", "stream-read"])
    order = [job.tests[0] for job in planner.make(request, dry_run=True).jobs.values()]
    assert {test.defense for test in order} == {"none", "prefetch-off"}
    for start in range(0, len(order), 3):
        assert len({(test.group, test.replicate) for test in order[start : start + 3]}) == 1


def test_a_setting_shares_its_baselines_boot_and_a_kernel_does_not():
    request = Request(platform="intel", workloads=["cpu-suite"])
    setups = [job.setup for job in planner.make(request, dry_run=True).jobs.values()]
    boots = {each.name: each.boot_key for each in setups if not (each.replicate or each.control)}
    assert boots["none"] == boots["prefetch-off"] != boots["prefence"]


@pytest.mark.parametrize(
    ("fields", "refused"),
    [
        ({"programs": {}}, True),
        ({"guest_packages": ["openssl"]}, True),
        ({"programs": {"w": {"sources": ["w.c"], "libraries": ["libsodium-dev"]}}}, True),
        ({"guest_packages": ["openssl"], "prebuilt": False}, False),
        ({"guest_packages": ["libc6"]}, False),
    ],
)
def test_a_compiler_has_no_cost_on_prebuilt_code(project, fields, refused):
    workload(project, **fields)
    project.defense("d", cc="{cc} -O0")
    reasons = {job.unsupported for job in planned().planned if job.setup.defenses}
    assert ["already built" in (each or "") for each in reasons] == [refused]


@pytest.mark.toolchain
@pytest.mark.parametrize(("precision", "runs"), [("50%", 3), ("10%", 7), ("0.1%", 3)])
def test_a_pilot_sets_the_runs_or_says_that_none_would_do(project, precision, runs):
    project.workload("w", "echo metric t 1 s")
    # A pilot that is already done, with logarithms of -0.04, 0 and 0.04.
    for test in planner.make(Request(workloads=["w"], repetitions=3)).stored().tests:
        value = np.exp(0.04 * (test.replicate - 1) * test.control + 0.001 * test.replicate)
        RawFiles(project.out, test.id).save(Result(), f"metric t {value} s\n".encode())
    done = project.run("--workload", "w", "--repetitions", 3, "--precision", precision, "--json")
    (row,) = json.loads(done.stdout)["overhead"]
    assert (done.returncode, row["runs"]) == (0, runs)
    assert ("cannot reach" in done.stderr) == (precision == "0.1%")


def test_the_second_stage_reaches_the_precision_and_still_covers():
    rng, reached, covered = np.random.default_rng(0), [], []

    def ratio(logs):
        pairs = dict.fromkeys(range(len(logs)), 1), dict(enumerate(np.exp(logs)))
        return cost(Sample("", *pairs), paired=True)

    for logs in rng.normal(0, 0.03, (1000, 2000)):
        found = ratio(logs[:5])
        if found.ci_high / found.ratio > np.exp(0.01):
            found = ratio(logs[: runs_needed(5, found.log_error, found.df, 0.01)])
        reached.append(found.ci_high / found.ratio <= np.exp(0.01))
        covered.append(found.ci_low <= 1 <= found.ci_high)
    print(f"after a pilot of 5: {np.mean(reached):.1%} reach 1%, {np.mean(covered):.1%} cover")
    assert np.mean(reached) > 0.7 and np.mean(covered) > 0.93


def test_local_records_what_changes_a_cost(project):
    project.write("proc/cpuinfo", "model\t: 1\nmicrocode\t: 0xf8\n")
    project.write("proc/cmdline", "ro mitigations=off\n")
    project.write("sys/devices/system/cpu/vulnerabilities/spectre_v2", "Vulnerable\n")
    assert conditions(project.folder) == {
        "Microcode": "0xf8",
        "Kernel command line": "ro mitigations=off",
        "Mitigation of spectre_v2": "Vulnerable",
    }
