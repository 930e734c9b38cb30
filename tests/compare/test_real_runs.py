# SPDX-License-Identifier: MIT
"""The gate on real runs of the twin."""

import itertools
import json
import shutil

import pytest

from leakbench import paths
from leakbench.analysis.summarise import analyse
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.results.plan import PLAN
from leakbench.stats.size import ALPHA
from leakbench.tools.compare.gate import compare
from leakbench.workflow import runner

pytestmark = [pytest.mark.twin, pytest.mark.full]
SWITCH_HOOK = "+\tprefence_switch(next);"


def run_in_process(out, seed):
    request = Request(
        platform="twin",
        machines=["comet-lake"],
        attacks=["shin"],
        workloads=["gf2m-square"],
        defenses=["prefence"],
        repetitions=3,
        seed=seed,
        out=str(out),
    )
    plan = planner.make(request)
    plan.stored().save(out / PLAN)
    for job in plan.jobs.values():
        runner.run(job, out)
    return analyse(out)


def test_unchanged_runs_with_different_seeds_pass(project):
    runs = {seed: run_in_process(project.folder / str(seed), seed) for seed in range(1, 8)}
    rows = [row for run in runs.values() for row in run.leakage if row.defense == "prefence"]
    assert len(rows) == 4 * len(runs)
    others = [row for row in rows if row.verdict != "no-leak"]
    # Any row can be a false alarm. Two would be too many, and so would a strong one.
    assert [(row.verdict, row.leak_p_value > ALPHA**2) for row in others] in ([], [("leak", True)])
    for summary in runs.values():
        assert summary.overhead and all(row.ratio for row in summary.overhead)
    # Seven runs make 21 pairs, which share runs and so are not independent.
    statuses = [compare(runs[a], runs[b]).exit_status for a, b in itertools.combinations(runs, 2)]
    assert statuses == [0] * 21


def test_prefence_without_its_switch_hook_fails(project, tmp_path_factory, monkeypatch):
    tree = tmp_path_factory.mktemp("tree")
    parts = ("attacks", "defenses", "experiments", "harness", "platforms", "workflows", "workloads")
    for part in parts:
        shutil.copytree(paths.shipped() / part, tree / part, symlinks=True)
    monkeypatch.setenv("PYTHONPATH", str(tree / "harness"))
    selection = ("--machine", "comet-lake", "--attack", "shin", "--defense", "prefence")

    assert project.leakbench("run", *selection, "--out", "old").returncode == 0
    patch = min((tree / "defenses/kernel/prefence/patches").iterdir())
    assert patch.read_text().count(SWITCH_HOOK) == 1
    patch.write_text(patch.read_text().replace(SWITCH_HOOK, "+"))
    assert project.leakbench("run", *selection, "--out", "new", "--seed", 2).returncode == 0

    done = project.leakbench("compare", "old", "new", "--json")
    assert done.returncode == 1
    (caught,) = [row for row in json.loads(done.stdout)["rows"] if row["status"] == "regression"]
    # Plain shin does not notice: its victim's own system call still turns the prefetchers off.
    assert "gf2m-switched" in caught["name"]
    assert caught["new"] == "leak"
