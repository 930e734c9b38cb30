# SPDX-License-Identifier: MIT
import subprocess
import sys

import pytest

from leakbench import paths
from leakbench.plan import planner
from leakbench.plan.request import Request


@pytest.fixture
def own(project, monkeypatch):
    """A project that only `leakbench new` makes known."""
    monkeypatch.delenv("LEAKBENCH_PATH")
    return project


@pytest.mark.twin
def test_each_new_folder_works_as_written(own):
    for kind in ("defense", "attack", "victim", "workload"):
        assert own.leakbench("new", kind, f"my-{kind}").returncode == 0
    chosen = ["--machine=comet-lake", "--defense=my-defense", "--trials=400", "--repetitions=1"]
    assert own.run(*chosen, "--attack=my-attack", "--workload=my-workload").returncode == 0
    assert [row["verdict"] for row in own.summary["leakage"]] == ["leak", "leak"]
    assert all(row["ratio"] for row in own.summary["overhead"])

    assert own.run("--machine=comet-lake", "--victim=my-victim", "--trials=400").returncode == 0
    found = {r["attack"]: r["verdict"] for r in own.summary["leakage"] if "victim" in r["params"]}
    assert found == {"prime-probe-l1": "leak", "trace": "leak", "timing": found["timing"]}


@pytest.mark.parametrize(
    ("kind", "name", "message"),
    [
        ("defence", "a", "did you mean 'defense'?"),
        ("defense", "../a", "cannot be a name"),
        ("defense", "prefence", "is taken"),
        ("defense", "first", "exists already"),
    ],
)
def test_new_refuses_and_overwrites_nothing(own, kind, name, message):
    own.leakbench("new", "defense", "first")
    before = sorted(own.folder.rglob("*"))
    done = own.leakbench("new", kind, name)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert sorted(own.folder.rglob("*")) == before


def test_new_keeps_out_of_this_repository():
    line = [sys.executable, "-m", "leakbench", "new", "defense", "stray"]
    done = subprocess.run(line, cwd=paths.shipped() / "docs", capture_output=True, text=True)
    assert "a folder of your project" in done.stderr


def kernels(project, **kernel):
    project.write("defenses/mine/patches/1.patch", "")
    project.write("defenses/mine/before/1.patch", "")
    project.defense("mine", kernel={"patches": "patches", **kernel})
    chosen = {"machines": ["comet-lake"], "attacks": ["flush-reload"], "defenses": ["mine"]}
    plan = planner.make(Request(platform="twin", **chosen))
    return {job.setup.name: job.target.kernel(job.setup).inputs for job in plan.jobs.values()}


def series(inputs):
    return [name.removeprefix("series/") for name in inputs if name.startswith("series/")]


def test_a_patch_with_no_switch_stays_out_of_the_baseline(project):
    found = kernels(project)
    assert (series(found["none"]), series(found["mine"])) == ([], ["mine"])
    shared = planner.make(Request(platform="twin", attacks=["shin"], defenses=["prefence"]))
    assert not any("series/mine" in recipe.inputs for recipe in shared.recipes.values())


def test_a_defense_names_its_own_tree_and_baseline(project):
    new, old = project.write("new.tar", "new"), project.write("old.tar", "old")
    found = kernels(project, source=str(new), baseline={"source": str(old), "patches": "before"})
    assert (found["mine"]["source"].path, found["none"]["source"].path) == (new, old)
    assert (series(found["none"]), series(found["mine"])) == (["mine-baseline"], ["mine"])
