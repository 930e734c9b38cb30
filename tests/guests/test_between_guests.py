# SPDX-License-Identifier: MIT
"""Verdicts and costs with KVM guests on the twin, from command line to report."""

import json

import pytest

from leakbench.catalog.index import Catalog

pytestmark = [pytest.mark.guests, pytest.mark.full]


def run(project, *options):
    done = project.run("--machine", "fictional-haswell", "--tier", "full", *options)
    assert done.returncode == 0
    return project.summary


def by_defense(rows):
    return {row["params"].get("variant", row["defense"]): row for row in rows}


def test_gnupgs_exponent_crosses_to_another_guest_unless_it_is_on_secure_pages(project):
    summary = run(project, "--attack", "prime-probe-llc", "--victim", "gnupg-modexp")
    rows = by_defense(row for row in summary["leakage"] if "victim" in row["params"])
    assert {row["params"]["scope"] for row in rows.values()} == {"cross-vm"}
    assert {name: row["verdict"] for name, row in rows.items()} == {
        "none": "leak",
        "catalyst": "no-leak",
        "unused": "leak",
    }
    assert rows["none"]["recovered"] >= 0.95 * rows["none"]["recoverable"]
    assert rows["catalyst"]["recovery_p_value"] > 0.001


def test_guests_that_share_a_core_leak_through_l2_and_not_l1(project):
    """The way from one guest to the other empties L1, and so leaves flush-naive nothing to do."""
    rows = by_defense(run(project, "--attack", "prime-probe-l1", "--defense", "none")["leakage"])
    assert rows["none"]["verdict"] == "leak"

    machine = Catalog().machines["fictional-haswell"].model_dump(exclude_none=True)
    machine["l2"]["latency"] = machine["llc"]["latency"]
    project.write("platforms/twin/machines/own.yaml", json.dumps(machine | {"name": "own"}))
    study = {"attacks": ["prime-probe-l1"], "params": {"scope": ["cross-vm"]}, "machines": ["own"]}
    manifest = {"format": 1, "name": "own", "summary": "s", "leakage": [study]}
    project.write("experiments/own.yaml", json.dumps(manifest))
    assert project.run("--machine", "own", "--attack", "prime-probe-l1").returncode == 0
    (row,) = (row for row in project.summary["leakage"] if row["machine"] == "own")
    assert row["verdict"] == "inconclusive"
    assert row["bits_upper"] < 0.01


def test_mapping_pages_in_a_guest_costs_most_for_small_buffers(project):
    rows = run(project, "--workload", "aes-file", "--repetitions", "2")["overhead"]
    ratios = {
        row["params"].get("buffer_kib"): row["ratio"] for row in rows if row["defense"] != "none"
    }
    assert {row["params"]["scope"] for row in rows} == {"guest"}
    assert ratios[5] > max(1.05, ratios[500])
