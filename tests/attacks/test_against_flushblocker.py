# SPDX-License-Identifier: MIT
"""The verdicts of the FlushBlocker experiment on the twins, from command line to report."""

import pandas as pd
import pytest

pytestmark = [pytest.mark.toolchain, pytest.mark.twin]


def run(project, machine, attack, *more):
    assert project.run("--machine", machine, "--attack", attack, *more).returncode == 0
    assert {row["evidence"] for row in project.summary["leakage"]} == {"modelled"}
    assert "differs" not in {claim["outcome"] for claim in project.summary["claims"]}
    return project.summary["leakage"]


def by_defense(rows, reset=None):
    return {row["defense"]: row for row in rows if row["params"].get("reset") == reset}


def verdicts(rows):
    return {defense: row["verdict"] for defense, row in rows.items()}


@pytest.mark.parametrize(
    ("attack", "under_kpti"),
    [("meltdown", "no-leak"), pytest.param("spectre-v1", "leak", marks=pytest.mark.full)],
)
def test_the_canary_is_recovered_unless_a_defense_stops_it(project, attack, under_kpti):
    rows = by_defense(run(project, "haswell-ep", attack))
    assert [name for name, row in rows.items() if row["disarmed"]] == ["flushblocker"]
    assert verdicts(rows) == {"none": "leak", "flushblocker": "no-leak", "kpti": under_kpti}
    for row in rows.values():
        assert row["recoverable"] == 128
        if row["verdict"] == "leak":
            assert row["recovered"] > 120
        else:
            assert row["recovery_p_value"] > 0.001
    assert rows["flushblocker"]["notes"]["calibration"] == "failed"
    assert {claim["outcome"] for claim in project.summary["claims"]} == {"agrees"}
    if attack == "meltdown":
        evicting = verdicts(by_defense(project.summary["leakage"], "evict"))
        assert evicting == {"none": "leak", "flushblocker": "leak", "kpti": "no-leak"}


@pytest.mark.full
def test_an_immune_cpu_earns_the_defense_nothing(project):
    rows = by_defense(run(project, "comet-lake", "meltdown"))
    assert verdicts(rows) == {"none": "inconclusive", "flushblocker": "inconclusive"}
    assert rows["none"]["notes"]["calibration"] == "ok"


@pytest.mark.full
def test_bits_flip_unless_flushes_are_blocked(project):
    rows = by_defense(run(project, "haswell-ep", "rowhammer"))
    # Eight trials flip too few bits for their absence to count.
    assert verdicts(rows) == {"none": "leak", "flushblocker": "inconclusive", "kpti": "leak"}
    assert rows["flushblocker"]["disarmed"]
    assert rows["none"]["notes"]["bank_search"] == "ok"
    assert "timing showed no DRAM banks" in rows["flushblocker"]["reason"]


def test_eviction_still_leaks_and_the_report_says_so(project):
    rows = run(project, "haswell-ep", "flush-reload", "--defense", "flushblocker")
    found = {(row["params"].get("reset", "flush"), row["defense"]): row for row in rows}
    for key in [("flush", "none"), ("evict", "none"), ("evict", "flushblocker")]:
        assert (found[key]["verdict"], found[key]["notes"]["calibration"]) == ("leak", "ok")
    page = (project.out / "report.html").read_text()
    assert "flushblocker does not stop flush-reload (reset=evict" in page

    # Not the verdict: with the stack in the watched L1 set, the victim's own evictions still show.
    skipped = found["flush", "flushblocker"]
    times = pd.read_parquet(project.out / skipped["table"])["reload"]
    assert skipped["notes"]["calibration"] == "failed"
    assert times.quantile(0.99) < int(skipped["notes"]["threshold"])
