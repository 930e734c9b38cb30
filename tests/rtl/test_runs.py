# SPDX-License-Identifier: MIT
"""Verdicts, costs and area on the rtl, from command line to report."""

import json

import pytest

pytestmark = [pytest.mark.rtl, pytest.mark.full]


def run(project, *options):
    assert project.run("--platform", "rtl", *options).returncode == 0
    return project.summary


def test_a_whole_flush_hides_the_sets_that_the_kernel_used(project):
    summary = run(project, "--claim", "fase-naive")
    rows = {row["defense"]: row for row in summary["leakage"] if "victim" in row["params"]}
    assert (rows["none"]["verdict"], rows["flush-naive"]["verdict"]) == ("leak", "no-leak")
    assert [(row["machine"], row["outcome"]) for row in summary["claims"]] == [("rtl", "agrees")]


def test_a_selective_flush_leaves_a_shared_line_to_another_process(project):
    narrow = ["--attack", "evict-reload-l1", "--defense", "fase-llsf", "--trials", "400"]
    rows = run(project, "--tier", "full", *narrow)["leakage"]
    assert {row["defense"]: row["verdict"] for row in rows} == {"none": "leak", "fase-llsf": "leak"}


def test_each_selective_flush_costs_less_than_the_last(project):
    rows = run(project, "--workload", "aes-stream", "--repetitions", "1")["overhead"]
    ratios = {row["defense"]: row["ratio"] for row in rows if row["metric"] == "loop"}
    assert 1 < ratios["fase-clsf"] < ratios["fase-llsf"] < ratios["flush-naive"]
    assert "RTL, with an assumed memory" in (project.out / "report.html").read_text()


def test_fase_changes_the_data_cache_and_leaves_the_front_end_alone(project):
    rows = json.loads(project.leakbench("synth", "fase-rocket", "--json").stdout)
    found = {(row["module"], row["form"]): row for row in rows}
    assert found["DCache", "fase"]["flip_flops"] > found["DCache", "baseline"]["flip_flops"]
    assert found["Frontend", "fase"]["luts"] == found["Frontend", "baseline"]["luts"]
    for form in ("baseline", "fase"):
        tile, *parts = (row for row in rows if row["form"] == form)
        assert tile["luts"] > sum(part["luts"] for part in parts)
        assert tile["nanoseconds"] >= max(part["nanoseconds"] for part in parts) > 0
