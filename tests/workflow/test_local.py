# SPDX-License-Identifier: MIT
"""Whole runs on `local`, of workloads whose figures are fixed."""

import json

import pytest

pytestmark = pytest.mark.toolchain
TWO_METRICS = "echo metric time ${SLOW:-10} ms; echo metric rate $((1000 / ${SLOW:-10})) op/s"
ONCE = ("--repetitions", "1")


def test_a_users_defense_reaches_the_report_and_a_rerun_does_nothing(project):
    project.out = project.folder / "it's {an} odd $name"
    project.workload("w", TWO_METRICS)
    project.defense("slow", launchers={"workload": "env SLOW=20"})
    arguments = ("--workload", "w", "--defense", "slow", *ONCE)
    done = project.run(*arguments)
    assert done.returncode == 0, done.stderr
    ratios = {(r["defense"], r["metric"]): r["ratio"] for r in project.summary["overhead"]}
    for metric in ("time", "rate", "geomean"):
        assert ratios["slow", metric] == pytest.approx(2)
        assert ratios["none", metric] == pytest.approx(1)
    assert {row["evidence"] for row in project.summary["overhead"]} == {"measured"}
    assert any(name.startswith("busybox") for name in project.summary["provenance"]["packages"])

    before, page = project.ages(), (project.out / "report.html").stat().st_mtime_ns
    assert json.loads(project.run(*arguments, "--json").stdout) == project.summary
    assert project.ages() == before
    assert (project.out / "report.html").stat().st_mtime_ns == page


def test_failures_are_marked_and_the_rest_goes_on(project):
    project.workload("good", "echo metric a 1 s")
    project.workload("wrong", "echo metric a 1 s; echo checksum differs >&2; exit 3")
    project.workload("lacking", "echo no such counter >&2; exit 77")
    project.write("workloads/broken/a.c", "not C")
    project.workload("broken", "a", programs={"a": {"sources": ["a.c"]}})
    names = [f"--workload={name}" for name in ("good", "wrong", "lacking", "broken")]
    done = project.run(*names, *ONCE)
    assert done.returncode == 1
    rows = {row["workload"]: row for row in project.summary["overhead"]}
    assert {name for name, row in rows.items() if row["ratio"]} == {"good"}
    assert "status 3: checksum differs" in rows["wrong"]["reason"]
    assert rows["lacking"]["reason"] == "unsupported: no such counter"
    assert "a.c:1:1: error" in rows["broken"]["reason"]
    assert len(project.summary["failures"]) == 4
    assert "checksum differs" in (project.out / "report.html").read_text()

    before = project.ages()
    assert project.run(*names, *ONCE).returncode == 1
    again = {p.parent.name.split(".")[1] for p, age in project.ages().items() if age != before[p]}
    assert again == {"wrong", "broken"}


def test_a_defense_that_is_not_in_force_gets_no_figure(project):
    project.workload("w", "echo metric a 1 s")
    project.defense("off", check="echo it is off >&2; false")
    assert project.run("--workload=w", "--defense=off", *ONCE).returncode == 1
    (row,) = (row for row in project.summary["overhead"] if row["defense"] == "off")
    assert row["ratio"] is None
    assert "it is off" in row["reason"]


def test_a_dry_run_estimates_and_writes_nothing(project):
    estimate = json.loads(project.run("--dry-run", "--json").stdout)
    assert "local: flush-reload scope=same-process under none" in estimate["jobs"]
    assert estimate["seconds"] > 0
    assert estimate["results_megabytes"] > 0
    assert not project.out.exists()


def test_attacks_give_rows_and_tables_and_reports_merge(project):
    assert project.run("--attack", "flush-reload", "--trials", "400").returncode == 0
    rows = {row["defense"]: row for row in project.summary["leakage"]}
    assert rows["none"]["trials"] == 5 * 400
    assert (project.out / rows["none"]["table"]).exists()
    assert rows["prefetch-off"]["verdict"] == "unsupported"

    first, project.out = project.out, project.folder / "second"
    assert project.run("--attack", "flush-reload", "--trials", "100").returncode == 0
    clash = project.leakbench("report", first, project.out)
    assert clash.returncode == 2
    assert "both hold 'local, flush-reload" in clash.stderr

    next(project.out.glob("runs/*/stdout.gz")).write_bytes(b"\x1f\x8b")
    assert project.leakbench("report", project.out).returncode == 0
    assert "damaged" in project.summary["failures"][0]["reason"]
