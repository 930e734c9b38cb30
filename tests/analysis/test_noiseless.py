# SPDX-License-Identifier: MIT
"""Observations that never move, as on the rtl, where a defense can make every trial alike."""

import random

import pytest

from leakbench.analysis import leakage
from leakbench.formats import attack
from leakbench.results import plan
from leakbench.results.summary import LeakageRow


@pytest.mark.parametrize(
    ("evidence", "calibration", "verdict"),
    [
        ("modelled", "ok", "no-leak"),
        ("modelled", "failed", "inconclusive"),
        ("measured", "ok", "inconclusive"),
    ],
)
def test_they_count_only_on_a_model_whose_timer_told_hits_from_misses(
    evidence, calibration, verdict
):
    chance = random.Random(1)
    trials = (f"{block},{secret},41" for block in range(2004) for secret in chance.sample("01", 2))
    printed = "\n".join([f"# calibration={calibration}", "block,secret,reload", *trials, ""])
    names = {"attack": "a", "machine": "m", "evidence": evidence, "reason": ""}
    control = LeakageRow(**names, defense="none", verdict="leak", trials=4008)
    row = LeakageRow(**names, defense="d", verdict="inconclusive")
    test = plan.Test(id="t", kind="attack", subject="a", machine="m", defense="d", group="g")
    leakage._judge_secrets(row, test, [attack.read(printed.encode())], control)
    assert row.verdict == verdict
