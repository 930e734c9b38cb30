# SPDX-License-Identifier: MIT
"""Claims that one defense saves part of another's overhead."""

import json
from dataclasses import asdict

import pytest

from leakbench.analysis import claims
from leakbench.catalog.index import Catalog
from leakbench.errors import BadInput
from leakbench.results.claim import Claim
from leakbench.results.merge import merge
from leakbench.results.summary import LeakageRow, MachineInfo, OverheadRow, Provenance, Summary
from leakbench.stats.overhead import ratio

TEXT = dict.fromkeys(("id", "statement", "source", "hardware", "published"), "x")
CLAIM = TEXT | {"workload": "w", "defense": "a:v", "saving_over": "b:v", "between": (0.3, 0.5)}
RUNS = [0.999, 1.0, 1.001]


def row(defense, cost, *, variant="v", **fields):
    where = {"workload": "w", "metric": "geomean", "baseline": "none", "machine": "m"} | fields
    figures = asdict(ratio(RUNS, [cost * run for run in RUNS] if cost else []))
    params = {"variant": variant}
    return OverheadRow(defense=defense, evidence="modelled", params=params, **where, **figures)


def judge(rows, tier="full", **fields):
    machines = dict.fromkeys("mn", MachineInfo(platform="twin", evidence="modelled"))
    provenance = Provenance(runs=[{"tier": tier}], machines=machines)
    (found,) = claims.rows(Claim(**CLAIM | fields), Summary(overhead=rows, provenance=provenance))
    return found


@pytest.mark.parametrize(
    ("cost", "saves", "outcome"),
    [(1.3, "40.0%", "agrees"), (1.25, "50.0%", "too noisy"), (1.6, "-20.0%", "differs")],
)
def test_the_saving_is_held_against_the_range(cost, saves, outcome):
    found = judge([row("a", cost), row("b", 1.5)])
    assert found.ours.startswith(f"saves {saves} [")
    assert found.outcome == outcome
    assert "30% to 50%" in found.reason


@pytest.mark.parametrize(
    "other",
    [{"variant": "u"}, {"machine": "n"}, {"metric": "x"}, {"workload": "x"}, {"baseline": "x"}],
)
def test_the_other_defense_must_have_met_the_same_conditions(other):
    found = judge([row("a", 1.3), row("b", 1.5, **other)])
    assert (found.ours, found.outcome) == (None, "not comparable")
    assert "b:v" in found.reason


@pytest.mark.parametrize(("cost", "outcome"), [(1.5, "agrees"), (None, "not comparable")])
def test_means_must_be_over_the_same_benchmarks(cost, outcome):
    parts = [row("a", 1.3, metric="x"), row("b", cost, metric="x")]
    assert judge([row("a", 1.3), row("b", 1.5), *parts]).outcome == outcome


@pytest.mark.parametrize(("tier", "outcome"), [("quick", "not comparable"), ("full", "agrees")])
def test_a_caveat_about_the_quick_tier_holds_only_there(tier, outcome):
    found = judge([row("a", 1.3), row("b", 1.5)], tier, not_comparable={"quick": "too small"})
    assert found.ours.startswith("saves 40.0%")
    assert found.outcome == outcome


@pytest.mark.parametrize(
    ("exact", "size", "outcome"),
    [(True, 15, "agrees"), (True, 30, "differs"), (False, 15, "not comparable")],
)
def test_only_an_exact_cost_is_judged_without_an_interval(exact, size, outcome):
    constant = row("a", 1).model_copy(update=asdict(ratio([10] * 3, [size] * 3)))
    assert judge([constant], saving_over=None, between=(1, 2), exact=exact).outcome == outcome


@pytest.mark.parametrize(("other", "machines"), [("leak", ["n"]), ("unsupported", ["m", "n"])])
def test_a_machine_that_cannot_run_a_claim_is_named_only_if_none_can(other, machines):
    fields = {"attack": "a", "defense": "none", "evidence": "modelled", "reason": ""}
    verdicts = {"m": "unsupported", "n": other}
    info = dict.fromkeys("mn", MachineInfo(platform="twin", evidence="modelled"))
    summary = Summary(
        leakage=[LeakageRow(**fields, machine=at, verdict=its) for at, its in verdicts.items()],
        provenance=Provenance(machines=info),
    )
    claim = Claim(**TEXT, attack="a", defense="none", verdict="leak")
    assert [each.machine for each in claims.rows(claim, summary)] == machines


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"saving_over": "kpit"}, "unknown defense 'kpit'"),
        ({"saving_over": "prefence"}, "second defense"),
        ({"saving_over": "none"}, "second defense"),
        ({"workload": None, "attack": "shin"}, "is for a `workload`"),
    ],
)
def test_a_senseless_saving_is_refused(project, fields, message):
    claim = CLAIM | {"workload": "lmbench", "defense": "prefence", "saving_over": "prefetch-off"}
    experiment = {"format": 1, "name": "e", "summary": "x", "claims": [claim | fields]}
    project.write("experiments/e.yaml", json.dumps(experiment))
    with pytest.raises(BadInput, match=message):
        Catalog()


def test_a_merged_report_keeps_an_unsupported_claim_only_if_no_machine_checked_it():
    claim = Claim(**TEXT, attack="a", defense="d", verdict="no-leak")

    def run(machine, verdict):
        where = {"attack": "a", "defense": "d", "machine": machine, "evidence": "modelled"}
        machines = {machine: MachineInfo(platform="twin", evidence="modelled")}
        summary = Summary(
            leakage=[LeakageRow(**where, verdict=verdict, reason="why")],
            provenance=Provenance(machines=machines),
        )
        summary.claims = [*claims.rows(claim, summary)]
        return {machine: summary}

    for other, kept in (("no-leak", ["n"]), ("unsupported", ["m", "n"])):
        merged = merge(run("m", "unsupported") | run("n", other))
        assert [row.machine for row in merged.claims] == kept


@pytest.mark.parametrize(
    ("ours", "published", "outcome", "direction"),
    [
        (2.12, {"figure": 1.75}, "differs", "dearer"),
        (1.04, {"figure": 6.57}, "differs", "cheaper"),
        (1.8, {"figure": 1.75}, "agrees", "same"),
        (1.9, {"figure": 1.75}, "too noisy", "undecided"),
        (1.007, {"figure": 1}, "agrees", "same"),
        (1.013, {"figure": 1}, "differs", "dearer"),
        (0.9, {"figure": 1.75, "at_most": True}, "agrees", "same"),
        (2, {"figure": 1.75, "at_most": True}, "differs", "dearer"),
        (2, {"figure": 1, "not_comparable": {"modelled": "x"}}, "not comparable", "undecided"),
    ],
)
def test_one_tolerance_and_a_direction(ours, published, outcome, direction):
    found = judge([row("a", ours)], saving_over=None, between=None, **published)
    assert (found.outcome, found.direction) == (outcome, direction)
    assert found.figure == published["figure"]


@pytest.mark.parametrize(("cost", "direction"), [(1.1, "cheaper"), (1.45, "dearer")])
def test_a_larger_saving_is_cheaper(cost, direction):
    found = judge([row("a", cost), row("b", 1.5)], between=None, figure=0.4)
    assert found.finding == f"differs, {direction}"


def test_no_shipped_claim_sets_its_own_tolerance():
    assert [claim.id for claim in Catalog().claims.values() if claim.between] == [
        "fase-switch-order"
    ]
