# SPDX-License-Identifier: MIT
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from leakbench.stats.leakage import Assessment
from leakbench.stats.order import looks_random
from leakbench.stats.rare import per_trial
from leakbench.stats.size import trials_needed
from leakbench.stats.verdict import Control, decide, decide_events

QUIET = Assessment(4000, 0.5, 0.001, 0.00411, "the observation", None, classes=2, channels=1)


@pytest.mark.parametrize("control", Control)
def test_a_leak_needs_no_control(control):
    assert decide(replace(QUIET, p_value=0.0009), control)[0] == "leak"


def test_no_leak_states_a_true_bound():
    assert decide(replace(QUIET, p_value=0.001), Control.LEAKED) == (
        "no-leak",
        "none detected by this attack in 4,000 trials, below 0.0042 bits per trial",
    )


@pytest.mark.parametrize("control", [Control.NOT_LEAKED, Control.MISSING, Control.SELF])
def test_a_broken_attack_never_makes_a_defense_look_good(control):
    verdict, reason = decide(QUIET, control)
    assert verdict == "inconclusive" and "would settle it" in reason


@pytest.mark.parametrize(
    ("control_bits", "expected", "said"),
    [
        ([0.9, 0.05, 0.9], "no-leak", "none detected"),
        ([0.9, 0.04, 0.9], "inconclusive", "as little as 0.04 bits"),
        ([0.9, 0, 0.9], "inconclusive", "in 1 of its 3 runs"),
    ],
)
def test_the_control_leaks_ten_times_the_bound_in_every_replicate(control_bits, expected, said):
    verdict, reason = decide(QUIET, Control.LEAKED, control_bits)
    assert verdict == expected and said in reason


@pytest.mark.parametrize(("theirs", "expected"), [(4, "inconclusive"), (7, "no-leak")])
def test_no_events_count_only_if_the_control_has_significantly_more(theirs, expected):
    assert (
        decide_events(per_trial(0, 8), "flips", Control.LEAKED, per_trial(theirs, 8))[0] == expected
    )


def test_a_bare_table_says_that_it_has_no_control():
    verdict, reason = decide(QUIET, Control.BARE)
    assert verdict == "no-leak" and "no control" in reason


def test_too_few_trials_name_the_number_needed():
    verdict, reason = decide(replace(QUIET, trials=200, bits_upper=0.01), Control.LEAKED)
    assert verdict == "inconclusive" and f"{trials_needed(2, 1):,} trials" in reason


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.98, 0.02], [1 / 256] * 256])
def test_random_orders_look_random(shares):
    rng = np.random.default_rng(0)
    orders = (rng.choice(len(shares), 4000, p=shares) for _ in range(1000))
    assert sum(not looks_random(order) for order in orders) <= 5


def test_planning_imports_no_heavy_library():
    code = "import sys, leakbench.stats.size; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "scipy", "pandas"} & {*loaded}
