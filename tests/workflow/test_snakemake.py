# SPDX-License-Identifier: MIT
"""Snakemake's everyday commands do what its manual says."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from leakbench import storage

pytestmark = pytest.mark.toolchain
CONFIG = {"workloads": "one,two", "repetitions": 1}
TWO = {name: {"run": f"echo metric {name} 1 s"} for name in ("a", "b")}


@pytest.fixture
def finished(project):
    """Four jobs: two workloads and their second baselines. `two` has two tests in each."""
    project.workload("one", "echo metric a 1 s")
    project.workload("two", "", benchmarks=TWO)
    assert project.snakemake(**CONFIG).returncode == 0
    assert len(project.ages()) == 6
    return project


def measured_again(project, *options):
    before = project.ages()
    assert project.snakemake(*options, **CONFIG).returncode == 0
    assert project.summary["failures"] == []
    return {file.parent.name for file, age in project.ages().items() if age != before.get(file)}


@pytest.mark.parametrize("option", ["--dry-run", "--dag", "--summary"])
def test_looking_at_a_fresh_clone_writes_nothing(project, monkeypatch, option):
    monkeypatch.setenv("LEAKBENCH_CACHE", str(project.folder / "cache"))
    done = project.snakemake(option, platform="twin", attacks="shin", machines="comet-lake")
    assert done.returncode == 0
    assert "comet-lake.shin.prefence" in done.stdout
    assert ("plan" if option == "--dag" else "out/plan.json") in done.stdout
    assert {path.name for path in project.folder.iterdir()} <= {".snakemake"}


def test_looking_at_a_finished_run_changes_nothing(finished):
    before = finished.ages("**/*")
    assert "flush-reload" in finished.snakemake("--dag").stdout  # without the run's filters
    assert "Nothing to be done" in finished.snakemake("--dry-run", **CONFIG).stdout
    listed = finished.snakemake("--summary", **CONFIG).stdout
    rows = {row[0]: row for row in (line.split("\t") for line in listed.splitlines()[1:])}
    raw = {str(file.relative_to(finished.folder)) for file in finished.ages("runs/*/*")}
    assert {*raw, "out/plan.json", "out/summary.json", "out/report.html"} <= rows.keys()
    assert {tuple(rows[name][-2:]) for name in raw} == {("ok", "no update")}

    assert finished.snakemake("--report", "workflow.zip", **CONFIG).returncode == 0
    with zipfile.ZipFile(finished.folder / "workflow.zip") as report:
        packed = [report.read(name) for name in report.namelist()]
    assert (finished.out / "report.html").read_bytes() in packed
    assert finished.ages("**/*") == before


def test_forcing_measures_again_what_is_named_and_nothing_else(finished):
    every = {file.parent.name for file in finished.ages()}
    assert measured_again(finished, "--forceall") == every
    of_two = {name for name in every if ".two." in name}
    assert measured_again(finished, "--forcerun", "run_job_two") == of_two
    first = min(every - of_two)
    assert measured_again(finished, "--forcerun", f"out/runs/{first}/result.json") == {first}
    assert measured_again(finished, "--forcerun", "plan") == every
    page = finished.ages("report.html")
    assert not measured_again(finished, "--forcerun", "analyse")
    assert finished.ages("report.html") != page


def test_touch_marks_files_as_current_and_runs_nothing(finished):
    next(iter(finished.ages())).touch()
    (finished.out / "report.html").write_text("as the user left it")
    shutil.rmtree(finished.folder / ".snakemake")  # whose checksums would see through the touch
    assert "rule analyse" in finished.snakemake("--dry-run", **CONFIG).stdout
    assert finished.snakemake("--touch", **CONFIG).returncode == 0
    assert finished.snakemake("--touch", "--forceall", **CONFIG).returncode == 0
    assert "Nothing to be done" in finished.snakemake("--dry-run", **CONFIG).stdout
    assert (finished.out / "report.html").read_text() == "as the user left it"


def test_what_is_deleted_or_damaged_is_measured_again(finished):
    tests = sorted(file.parent for file in finished.ages())
    shutil.rmtree(tests[0])
    (tests[1] / "stderr.txt").write_text("not what it printed")
    (tests[2] / "stdout.gz").write_bytes(b"")  # one test of a job's two
    packed = finished.leakbench("bundle", finished.out)
    assert (packed.returncode, "is damaged" in packed.stderr) == (2, True)
    said = finished.snakemake("--dry-run", **CONFIG).stderr
    assert f"{tests[1]}/stderr.txt is damaged" in said
    assert f"{tests[2]}/stdout.gz is damaged" in said
    assert measured_again(finished) == {test.name for test in tests[:3]}

    shutil.rmtree(finished.out / "runs")
    assert measured_again(finished) == {test.name for test in tests}


def test_either_command_takes_up_the_others_results(finished):
    before = finished.ages()
    assert finished.run("--workload=one", "--repetitions=1").returncode == 0
    assert {row["workload"] for row in finished.summary["overhead"]} == {"one"}
    assert not measured_again(finished)
    assert {row["workload"] for row in finished.summary["overhead"]} == {"one", "two"}
    assert finished.ages() == before


def test_a_partly_failed_run_in_another_directory_has_its_report(project):
    project.workload("one", "echo metric a 1 s")
    project.workload("two", "echo it broke >&2; exit 3")
    done = project.snakemake("--directory", "elsewhere", **CONFIG)
    assert done.returncode == 1
    assert "2 tests have no result" in done.stderr.splitlines()[-1]
    assert "it broke" in (project.folder / "elsewhere/out/report.html").read_text()
    assert not project.out.exists()


def test_a_job_reads_no_manifest(finished):
    test = min(finished.ages()).parent
    shutil.rmtree(test)
    finished.write("workloads/one/workload.yaml", "no longer a manifest")
    step = [sys.executable, "-m", "leakbench.workflow.steps", f"--out={finished.out}"]
    subprocess.run([*step, "run", test.name], check=True)
    assert json.loads((test / "result.json").read_text())["error"] is None


def test_a_wait_is_told_at_once(project):
    project.workload("one", "echo metric a 1 s")
    assert project.run("--workload=one", "--repetitions=1").returncode == 0
    with storage.machine(alone=True):
        process = project.start("run", "--workload=one", "--repetitions=1", "--out=second")
        assert any("waiting for another leakbench" in line for line in process.stderr)
    process.communicate()
    assert process.returncode == 0
