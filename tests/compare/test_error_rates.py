# SPDX-License-Identifier: MIT
"""False alarms and detections in simulation. `pytest -s` prints the rates."""

import pytest

from leakbench.results.summary import Summary
from leakbench.stats.size import ALPHA
from leakbench.tools.compare.gate import compare

PAIRS = 500


def simulated(rows, count, slowdown=1.0, **options):
    """As many `no-leak` rows as cost rows, of which the first is slowed down."""
    leakage = [
        rows.leakage("leak" if p < ALPHA else "no-leak", attack=str(n), p_value=p)
        for n, p in enumerate(rows.chance.uniform(size=count))
    ]
    factors = [1.1 * slowdown] + [1.1] * (count - 1)
    overhead = [rows.cost(each, metric=str(n), **options) for n, each in enumerate(factors)]
    return Summary(leakage=leakage, overhead=overhead)


def failures(rows, count, slowdown, **options):
    failed = sum(
        compare(
            simulated(rows, count, **options), simulated(rows, count, slowdown, **options)
        ).exit_status
        == 1
        for _ in range(PAIRS)
    )
    print(f"{2 * count} rows, slowdown {slowdown}, {options}: {failed} of {PAIRS} fail")
    return failed


@pytest.mark.parametrize(("runs", "noise"), [(10, 0.01), (3, 0.05)])
def test_unchanged_pairs_pass(rows, runs, noise):
    # At a rate of 0.001, more than 3 in 500 has a chance of 0.2%.
    assert failures(rows, 10, 1.0, runs=runs, noise=noise) <= 3


@pytest.mark.parametrize("count", [1, 10, pytest.param(50, marks=pytest.mark.full)])
def test_a_planted_slowdown_of_5_percent_fails(rows, count):
    assert failures(rows, count, 1.05) >= 0.95 * PAIRS


@pytest.mark.parametrize(("slowdown", "rate"), [(1.01, 0.01), (1.02, 0.08)])
def test_a_slowdown_inside_the_tolerance_seldom_fails(rows, slowdown, rate):
    assert failures(rows, 1, slowdown) <= rate * PAIRS
