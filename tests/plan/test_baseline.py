# SPDX-License-Identifier: MIT
"""Studies whose baseline is a defense, from the plan to the report."""

import io
import json

import pytest
from rich.console import Console

from leakbench.analysis.summarise import analyse
from leakbench.catalog.index import Catalog
from leakbench.errors import BadInput
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.report import html, terminal
from leakbench.results.plan import PLAN
from leakbench.results.raw import RawFiles, Result
from leakbench.tools.compare import gate

PLAIN = {"workloads": ["w"], "defenses": ["a"]}
FAIR = PLAIN | {"baseline": "a:off"}
TEXT = dict.fromkeys(("statement", "source", "hardware", "published"), "x")
CLAIM = TEXT | {"workload": "w", "metric": "time", "defense": "a", "between": (2.5, 3.5)}
COSTS = {("none", None): 1, ("a", "off"): 2, ("a", None): 6}


def study(project, *studies, claims=()):
    project.write("workloads/w/w.c", "")
    project.workload("w", "true", programs={"w": {"sources": ["w.c"]}})
    project.defense("a", cc="{cc} -O0", variants={"off": {"cc": "{cc} -O1"}})
    project.defense("b", cc="{cc} -O3")
    fields = {"format": 1, "name": "e", "summary": "x", "overhead": studies, "claims": claims}
    project.write("experiments/e.yaml", json.dumps(fields))


@pytest.fixture
def summary(project):
    claims = [CLAIM | {"id": "plain"}, CLAIM | {"id": "fair", "baseline": "a:off"}]
    study(project, PLAIN, FAIR, claims=claims)
    plan = planner.make(Request(workloads=["w"])).stored()
    for test in plan.tests:
        # The same values on each side, but not in the same pairs.
        noise = (test.replicate + test.control + 2 * (not test.is_baseline)) % 5
        cost = COSTS[test.defense, test.variant or None] * (1000 + noise)
        RawFiles(project.out, test.id).save(Result(), f"metric time {cost} ns\n".encode())
    plan.save(project.out / PLAN)
    return analyse(project.out)


def test_each_baseline_has_its_own_cost_and_noise_floor(summary):
    found = sorted((row.baseline, row.control, round(row.ratio, 6)) for row in summary.overhead)
    assert found == [("a:off", False, 3), ("a:off", True, 1), ("none", False, 6), ("none", True, 1)]


def test_a_claim_meets_only_the_row_against_its_baseline(summary):
    found = [(row.id, row.outcome) for row in summary.claims]
    assert found == [("plain", "differs"), ("fair", "agrees")]


def test_the_reports_and_the_gate_tell_the_rows_apart(summary, project):
    console = Console(file=io.StringIO(), width=200)
    terminal.show(summary, console)
    assert console.file.getvalue().count("against a:off") == 2
    assert "against a:off" in html.render(summary, lambda row: None)
    assert len({gate.describe(row).name for row in gate.by_identity(summary).values()}) == 4


@pytest.mark.parametrize(
    ("defense", "baseline"), [("a", "a:off"), ("b", "none"), ("a:off", "none")]
)
def test_a_defense_outside_the_study_is_compared_with_none(project, defense, baseline):
    study(project, FAIR)
    tests = planner.make(Request(workloads=["w"], defenses=[defense])).stored().tests
    assert {test.baseline for test in tests} == {baseline}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"baseline": "a:of"}, "did you mean 'off'"),
        ({"baseline": "a"}, "is in `defenses` too"),
        ({"workloads": ["mastik"]}, "findings, not costs"),
    ],
)
def test_a_senseless_baseline_is_refused(project, fields, message):
    study(project, FAIR | fields)
    with pytest.raises(BadInput, match=message):
        Catalog()
