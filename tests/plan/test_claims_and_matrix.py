# SPDX-License-Identifier: MIT
import json

import pytest

from leakbench import paths
from leakbench.analysis import claims
from leakbench.catalog.index import Catalog
from leakbench.errors import BadInput
from leakbench.plan import claimed, planner
from leakbench.plan.request import Request
from leakbench.workflow import used

TEXT = dict.fromkeys(("statement", "source", "hardware", "published"), "x")


def own_claim(project, **fields):
    claims = [TEXT | {"id": "mine"} | fields]
    experiment = {"format": 1, "name": "e", "summary": "x", "claims": claims}
    project.write("experiments/e.yaml", json.dumps(experiment))


@pytest.mark.parametrize("platform", ["twin", "local"])
def test_the_full_tier_pairs_everything_on_every_machine(project, platform):
    project.defense("mine", cc="{cc} -O1")
    plan = planner.make(Request(platform=platform, tier="full", repetitions=1))
    found = {(test.machine, test.subject, test.defense) for test in plan.stored().tests}
    attacks = [n for n, its in plan.catalog.attacks.items() if platform == "twin" or not its.hazard]
    defenses = ["none", *plan.catalog.defenses]
    # Without guests it would only repeat haswell-ep.
    machines = set(plan.targets) - {"fictional-haswell"}
    assert found >= {(m, a, d) for m in machines for a in attacks for d in defenses}
    assert ("rowhammer" in {subject for _, subject, _ in found}) == (platform == "twin")
    assert "mine" in {manifest.name for manifest in used.manifests(plan)}


def planned(**options):
    plans = [planner.make(Request(platform=name, **options)) for name in ("local", "twin")]
    return [test for plan in plans for job in plan.jobs.values() for test in job.tests]


def test_a_brief_run_is_part_of_the_quick_tier_and_has_each_defense():
    brief, quick = planned(brief=True), planned()
    assert {test.id for test in brief} < {test.id for test in quick}
    assert {test.defense for test in brief if test.kind == "attack"} >= {*Catalog().defenses}
    costed = {test.defense for test in brief if test.kind == "workload"}
    assert costed >= {"prefence", "flushblocker", "catalyst", "fase-llsf", "fase-clsf", "zebrafix"}
    assert {test.benchmark for test in quick} - {test.benchmark for test in brief} >= {"lat_mem_rd"}
    assert {test.machine for test in brief} == {"local", "comet-lake", "haswell-ep", "rocket"}


def test_a_run_is_concerned_only_by_the_claims_about_what_it_ran():
    def concerning(**options):
        tests = (
            planner.make(Request(platform="twin", machines=["comet-lake"], **options))
            .stored()
            .tests
        )
        return {id for id, claim in Catalog().claims.items() if claims.concerns(claim, tests)}

    assert concerning(attacks=["shin"], defenses=["prefence"]) == {"prefence-shin"}
    assert concerning(attacks=["flush-reload"], defenses=["lfence"]) == set()
    assert concerning(victims=["table-update"]) == set()


@pytest.mark.parametrize("options", [["--attack", "rowhammer"], ["--tier", "full"]])
def test_a_brief_run_takes_no_other_selection(project, options):
    done = project.run("--brief", "--dry-run", *options)
    assert done.returncode == 2
    assert "--brief chooses what runs" in done.stderr


def test_a_defense_gets_no_credit_for_moving_the_code_that_an_attack_profiled():
    request = Request(
        platform="twin", machines=["cortex-a72"], attacks=["sms"], defenses=["zebrafix", "prefence"]
    )
    reasons = {test.defense: test.unsupported for test in planner.make(request).stored().tests}
    assert "another copy" in reasons.pop("zebrafix")
    assert reasons == {"none": None, "prefence": None}


def test_a_brief_run_takes_the_users_studies_unless_they_say_otherwise(project):
    for name in ("in", "out"):
        project.workload(name, "true")
    studies = [{"workloads": ["in"]}, {"workloads": ["out"], "brief": False}]
    experiment = {"format": 1, "name": "brief", "summary": "x", "overhead": studies}
    project.write("experiments/e.yaml", json.dumps(experiment))
    assert {test.subject for test in planned(brief=True)} & {"in", "out"} == {"in"}


def test_each_claim_plans_its_own_tests_and_little_else():
    catalog = Catalog()
    for claim in catalog.claims.values():
        platform = claimed.platform(catalog, [claim])
        if claim.workload in ("spec", "unixbench"):
            assert platform == "intel"
            continue
        plan = planner.make(Request(platform=platform, claims=[claim.id], repetitions=1), catalog)
        tests = [job.tests[0] for job in plan.jobs.values()]
        name, _, variant = claim.defense.partition(":")
        params = claim.params | ({"variant": variant} if variant else {})
        own = [test.row_params for test in tests if test.defense == name]
        assert params in own if claim.attack else any(p.items() <= params.items() for p in own)
        assert {test.subject for test in tests} == {claim.attack or claim.workload}
        assert {t.defense for t in tests} <= {"none", *(d.split(":")[0] for d in claim.defenses)}
        assert plan.stored().claims == [claim]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"claims": ["prefence-chin"]}, "unknown claim 'prefence-chin'.*prefence-shin"),
        ({"claims": ["prefence-shin"], "attacks": ["sms"]}, "leave those options out"),
        ({"claims": ["fase-naive"]}, "not about local; it is for rocket"),
    ],
)
def test_a_claim_that_cannot_be_checked_says_why(options, message):
    with pytest.raises(BadInput, match=message):
        planner.make(Request(**options))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"id": "prefence-shin"}, "another claim is called"),
        ({"params": {"scop": "same-process"}}, "unknown parameter 'scop'"),
        ({"params": {"victim": "nobody"}}, "unknown victim 'nobody'"),
    ],
)
def test_a_faulty_claim_is_refused(project, fields, message):
    own_claim(project, attack="shin", defense="none", verdict="leak", **fields)
    with pytest.raises(BadInput, match=message):
        Catalog()


@pytest.mark.toolchain
@pytest.mark.parametrize(("between", "outcome"), [([1.9, 2.1], "agrees"), ([1, 1.1], "differs")])
def test_a_users_own_claim_is_checked_without_a_study(project, between, outcome):
    project.workload("w", "echo metric work ${COST:-100} ns")
    project.defense("double", launchers={"workload": "env COST=200"})
    own_claim(project, workload="w", metric="work", defense="double", between=between, exact=True)
    done = project.run("--claim", "mine", "--repetitions", 3)
    assert done.returncode == 0
    assert f"mine: {outcome}" in done.stdout
    assert [(row["id"], row["ours"]) for row in project.summary["claims"]] == [("mine", "2.000")]


def test_the_matrix_has_every_form_and_knows_what_each_defense_claims():
    request = Request(
        platform="twin", tier="full", machines=["haswell-ep"], attacks=["flush-reload"]
    )
    tests = [test for job in planner.make(request).planned for test in job.tests]
    its = [each for each in tests if (each.defense, each.boot) == ("flushblocker", "pti=off")]
    assert {(*each.params.values(), each.claimed) for each in its} == {
        (scope, *reset)
        for scope in ("same-process", "cross-process", "smt-sibling", "cross-vm")
        for reset in [(scope != "cross-vm",), ("evict", False)]
    }
    assert {each.claimed for each in tests if each.defense == "none"} == {None}


def test_every_shipped_defense_says_what_it_stops():
    assert [
        name for name, its in Catalog([paths.shipped()]).defenses.items() if not its.stops
    ] == []
