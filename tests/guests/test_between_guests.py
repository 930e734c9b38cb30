# SPDX-License-Identifier: MIT
"""Verdicts and costs with KVM guests on the twin, from command line to report."""

import pytest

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


def test_a_flush_parts_guests_that_share_a_core(project):
    """Prime+Probe would not do: its lines can also conflict with the victim's in L2."""
    rows = by_defense(run(project, "--attack", "evict-reload-l1")["leakage"])
    assert (rows["none"]["verdict"], rows["flush-naive"]["verdict"]) == ("leak", "no-leak")


def test_mapping_pages_in_a_guest_costs_most_for_small_buffers(project):
    rows = run(project, "--workload", "aes-file", "--repetitions", "2")["overhead"]
    ratios = {
        row["params"].get("buffer_kib"): row["ratio"] for row in rows if row["defense"] != "none"
    }
    assert {row["params"]["scope"] for row in rows} == {"guest"}
    assert ratios[5] > max(1.05, ratios[500])
