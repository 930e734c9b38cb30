# SPDX-License-Identifier: MIT
"""Claims about the average of several metrics."""

from dataclasses import asdict
from typing import Any

import pytest

from leakbench.analysis import claims
from leakbench.results.claim import Claim
from leakbench.results.summary import ClaimRow, MachineInfo, OverheadRow, Provenance, Summary
from leakbench.stats.overhead import ratio

TEXT = dict.fromkeys(("id", "statement", "source", "hardware", "published"), "x")
CLAIM = TEXT | {"workload": "w", "defense": "d", "mean_of": ["a", "b"], "figure": 5}


def row(metric: str, cost: float, spread: float = 0.001, **fields: Any) -> OverheadRow:
    where = {"workload": "w", "defense": "d", "baseline": "none", "machine": "m"} | fields
    runs = [cost / (1 + spread), cost, cost * (1 + spread)] if cost else []
    return OverheadRow(metric=metric, evidence="measured", **where, **asdict(ratio([1] * 3, runs)))


def judge(rows: list[OverheadRow], **fields: Any) -> ClaimRow:
    machines = dict.fromkeys("mn", MachineInfo(platform="local", evidence="measured"))
    summary = Summary(overhead=rows, provenance=Provenance(machines=machines))
    (found,) = claims.rows(Claim(**CLAIM | fields), summary)
    return found


def test_the_mean_is_arithmetic_and_over_the_named_metrics() -> None:
    found = judge([row("a", 1), row("b", 9), row("c", 100)])
    assert (found.ours, found.outcome) == ("5.000 [4.988, 5.012]", "agrees")
    assert judge([row("a", 1), row("b", 2)]).finding == "differs, cheaper"


def test_one_noisy_metric_makes_the_mean_noisy() -> None:
    assert judge([row("a", 1), row("b", 9, spread=0.2)]).outcome == "too noisy"


@pytest.mark.parametrize(
    "other",
    [row("b", 0), *(row("b", 9, **{key: "n"}) for key in ("machine", "workload", "defense"))],
)
def test_a_mean_needs_every_metric(other: OverheadRow) -> None:
    found = judge([row("a", 5), other])
    assert (found.outcome, found.reason) == ("not comparable", "this run has no figure for b")


@pytest.mark.parametrize(("spread", "ours"), [(0, "5.000"), (0.001, "5.000 [4.999, 5.001]")])
def test_only_exact_costs_do_without_an_interval(spread: float, ours: str) -> None:
    rows = [row("a", 1, spread), row("b", 9, spread=0)]
    found = judge(rows, exact=True)
    assert (found.ours, found.outcome) == (ours, "agrees")
    assert judge(rows).outcome == "not comparable"


@pytest.mark.parametrize(
    "wrong",
    [
        {"metric": "a"},
        {"saving_over": "e"},
        {"workload": None, "attack": "x"},
        {"mean_of": ["a", "a"]},
    ],
)
def test_a_mean_that_makes_no_sense_is_refused(wrong: dict[str, Any]) -> None:
    with pytest.raises(ValueError, match="`mean_of`"):
        Claim(**CLAIM | wrong)
