# SPDX-License-Identifier: MIT
"""From an attacker's counts and notes to a row and a report, on output made up for the purpose."""

import random

import pytest

from leakbench.analysis import leakage, outcomes
from leakbench.report.html import render
from leakbench.results import plan
from leakbench.results.raw import RawFiles, Result
from leakbench.results.summary import LeakageRow, Summary

QUIET = [0] * 20
FLIPPED = [3, 0, 4, *[1] * 8, *[0] * 9]


def counts(events, notes=""):
    return notes + "trial,events\n" + "".join(f"{at},{n}\n" for at, n in enumerate(events))


@pytest.fixture
def judge(tmp_path):
    def rows(undefended, defended, events="sparks"):
        group = []
        for defense, stdout in {"none": undefended, "shield": defended}.items():
            names = {"id": defense, "subject": "a", "machine": "m", "group": "g"}
            test = plan.Test(kind="attack", defense=defense, trials=20, events=events, **names)
            RawFiles(tmp_path, test.id).save(Result(), stdout.encode())
            group.append(outcomes.of(test, tmp_path))
        return list(leakage.rows(group, "modelled", tmp_path))

    return rows


@pytest.mark.parametrize(
    ("control", "defended", "verdicts"),
    [
        (FLIPPED, QUIET, ["leak", "no-leak"]),
        (FLIPPED, [1, *QUIET[1:]], ["leak", "leak"]),
        (QUIET, [1, *QUIET[1:]], ["inconclusive", "leak"]),
        (QUIET, QUIET, ["inconclusive", "inconclusive"]),
        ([1] * 4 + [0] * 16, QUIET, ["leak", "inconclusive"]),
        (FLIPPED[:5], QUIET, ["inconclusive", "inconclusive"]),
    ],
)
def test_one_event_is_a_leak_and_none_counts_only_beside_a_control(
    judge, control, defended, verdicts
):
    assert [row.verdict for row in judge(counts(control), counts(defended))] == verdicts


def test_the_bound_is_exact_and_counts_a_cluster_once(judge):
    control, defended = judge(counts(FLIPPED), counts(QUIET))
    assert (control.events.count, control.events.trials_with_any) == (15, 10)
    assert defended.events.rate_upper == pytest.approx(1 - 0.05 ** (1 / 20))
    assert "below 0.14; the control had sparks in 10 of 20 trials" in defended.reason


@pytest.mark.parametrize(
    ("stdout", "named"),
    [(counts([-1, *QUIET[1:]]), "negative"), ("block,secret,a\n0,0,0\n", "trial and events")],
)
def test_broken_counts_give_no_result(judge, stdout, named):
    _, defended = judge(counts(FLIPPED), stdout)
    assert defended.failed
    assert named in defended.reason


def test_the_report_has_the_counts_the_caveat_and_what_still_leaks(judge):
    def page(events):
        rows = judge(counts(FLIPPED), counts(events, "# caveat=it aimed blindly\n"))
        assert "; it aimed blindly" in rows[1].reason
        return render(Summary(leakage=rows), lambda row: None)

    stopped = page(QUIET)
    assert "sparks: 15" in stopped
    assert "0 of 20" in stopped
    assert "does not stop" not in stopped
    assert "shield does not stop a: it still leaks." in page(FLIPPED)


def test_a_row_whose_calibration_failed_shows_the_threshold_of_its_control(judge):
    table = "block,secret,line\n" + "".join(f"{at // 2},{at % 2},9\n" for at in range(20))
    working = f"# calibration=ok\n# threshold=120\n{table}"
    _, defended = judge(working, f"# calibration=failed\n{table}", events=None)
    assert defended.notes["threshold"] == "120"
    assert "the threshold shown is the control's" in defended.reason
    assert defended.disarmed and "only took away the attack's tool" in defended.reason
    _, defended = judge(working, working.replace("120", "90"), events=None)
    assert defended.notes["threshold"] == "90"
    assert not defended.disarmed


def test_a_miss_that_the_control_would_call_a_hit_only_disarms(judge):
    table = "block,secret,line\n" + "".join(f"{at // 2},{at % 2},9\n" for at in range(20))
    working = f"# calibration=ok\n# miss=302\n# threshold=185\n{table}"
    _, shallow = judge(working, working.replace("302", "86").replace("185", "77"), events=None)
    assert shallow.disarmed and "eviction from the LLC failed" in shallow.reason
    _, same = judge(working, working.replace("302", "290"), events=None)
    assert not same.disarmed


def test_a_defense_under_which_eviction_from_the_llc_fails_only_disarms(judge):
    table = "block,secret,line\n" + "".join(f"{at // 2},{at % 2},9\n" for at in range(20))
    working = f"# calibration=ok\n# far_reset=ok\n# threshold=120\n{table}"
    broken = working.replace("far_reset=ok", "far_reset=failed").replace("120", "90")
    _, defended = judge(working, broken, events=None)
    assert defended.disarmed and "eviction from the LLC failed" in defended.reason
    assert defended.notes["threshold"] == "90"


def test_an_undefended_victim_is_not_cleared_by_a_scan_that_found_nothing(tmp_path):
    def verdict(scan):
        draw = random.Random(1)
        order = [secret for _ in range(4000) for secret in draw.sample([0, 1], 2)]
        table = "".join(f"{at // 2},{s},{draw.randrange(9)}\n" for at, s in enumerate(order))
        names = {"id": scan, "subject": "a", "machine": "m", "group": "g", "defense": "none"}
        test = plan.Test(kind="attack", trials=len(order), **names)
        stdout = f"# scan={scan}\nblock,secret,line\n{table}"
        RawFiles(tmp_path, test.id).save(Result(), stdout.encode())
        known = {"attack": "a", "defense": "none", "machine": "m", "evidence": "modelled"}
        reference = LeakageRow(verdict="leak", reason="", trials=len(order), **known)
        (row,) = leakage.rows([outcomes.of(test, tmp_path)], "modelled", tmp_path, reference)
        return row.verdict

    assert (verdict("ok"), verdict("failed")) == ("no-leak", "inconclusive")
