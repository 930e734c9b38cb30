# SPDX-License-Identifier: MIT
"""Verdicts, costs and area on the rtl, from command line to report."""

import json

import pandas as pd
import pytest

pytestmark = [pytest.mark.rtl, pytest.mark.full]


def run(project, *options):
    assert project.run("--platform", "rtl", *options).returncode == 0
    return project.summary


def test_a_whole_flush_makes_every_set_miss_whatever_the_kernel_used(project):
    summary = run(project, "--claim", "fase-naive", "--trials", "200")
    rows = {row["defense"]: row for row in summary["leakage"] if "victim" in row["params"]}
    assert rows["none"]["verdict"] == "leak"
    undefended, flushed = (
        pd.read_parquet(project.out / rows[name]["table"]).groupby("secret").median()
        for name in ("none", "flush-naive")
    )
    slower = (undefended.loc[1] - undefended.loc[0]).drop("block")
    assert (slower.idxmin(), slower.idxmax()) == ("set13", "set42")
    threshold = int(rows["none"]["notes"]["threshold"])
    assert flushed.drop(columns="block").min(axis=None) > threshold


def test_a_selective_flush_leaves_a_shared_line_to_another_process(project):
    narrow = ["--attack", "evict-reload-l1", "--defense", "fase-llsf", "--trials", "400"]
    rows = run(project, "--tier", "full", *narrow)["leakage"]
    assert {row["defense"]: row["verdict"] for row in rows} == {"none": "leak", "fase-llsf": "leak"}


def test_each_selective_flush_costs_less_than_the_last(project):
    rows = run(project, "--workload", "aes-stream", "--repetitions", "1")["overhead"]
    costs = (row for row in rows if row["metric"] == "loop" and not row["control"])
    ratios = {row["defense"]: row["ratio"] for row in costs}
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
