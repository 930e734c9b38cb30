# SPDX-License-Identifier: MIT
"""Where and how tests with KVM guests are planned. Nothing here runs one."""

import json
import shlex
from itertools import product

import pytest

from leakbench.errors import BadInput
from leakbench.hosts.lab.typical import TypicalInventory
from leakbench.plan import planner
from leakbench.plan.request import Request

BETWEEN = {"params": {"scope": ["cross-vm"]}}


@pytest.fixture
def planned(project):
    def plan(kind, study, *, platform="twin", machine="fictional-haswell"):
        manifest = {"format": 1, "name": "mine", "summary": "s", kind: [study]}
        project.write("experiments/mine.yaml", json.dumps(manifest))
        subjects = {key: study[key] for key in ("attacks", "workloads") if key in study}
        machines = [machine] * (platform == "twin")
        tests = (
            planner.make(Request(platform=platform, machines=machines, **subjects)).stored().tests
        )
        return [each for each in tests if each.params.get("scope") in ("cross-vm", "guest")]

    return plan


def test_a_launcher_gets_the_victims_whole_guest(planned):
    study = {"attacks": ["prime-probe-llc"], "defenses": ["cat-partition"], **BETWEEN}
    (test,) = (each for each in planned("leakage", study) if each.defense == "cat-partition")
    _, cores, attacker, victim = shlex.split(test.script)
    assert cores == "apart"
    assert shlex.split(attacker)[0].endswith("leakbench-guest")
    assert ("--undefended" in attacker, "--undefended" in victim) == (True, False)
    assert victim.split()[:3] == ["cat-partition", "run", "/usr/local/bin/leakbench-guest"]


def test_guests_share_a_core_for_an_attack_on_l1(planned):
    (test,) = planned("leakage", {"attacks": ["prime-probe-l1"], **BETWEEN})
    assert shlex.split(test.script)[1] == "together"


@pytest.mark.parametrize(
    ("kind", "study"),
    [
        ("leakage", {"attacks": ["prime-probe-l1"], **BETWEEN}),
        ("overhead", {"workloads": ["modexp"], "scope": "guest", "defenses": ["lfence"]}),
    ],
)
@pytest.mark.parametrize(
    ("where", "said"),
    [({"platform": "local"}, "local never"), ({"machine": "haswell-ep"}, "does not model kvm")],
)
def test_no_guest_runs_on_this_machine_or_a_twin_without_kvm(planned, kind, study, where, said):
    tests = planned(kind, study, **where)
    assert tests
    assert all(said in each.unsupported for each in tests)


def test_the_whole_experiment_is_planned_for_the_papers_xeon(project, monkeypatch):
    desktop, xeon = TypicalInventory._look, {"cpu_name": "Xeon E5-2618L v3", "cpu_model": 0x3F}
    monkeypatch.setattr(TypicalInventory, "_look", lambda its: desktop(its).model_copy(update=xeon))
    subjects = {"attacks": ["prime-probe-llc"], "workloads": ["aes-file", "guest-launch"]}
    plan = planner.make(Request(platform="intel", tier="full", **subjects), dry_run=True)
    tests = [each for each in plan.stored().tests if "guest" in each.script + each.subject]
    assert {(each.subject, each.defense) for each in tests if not each.unsupported} >= {
        *product([*subjects["attacks"], *subjects["workloads"]], ["none", "catalyst"]),
        ("prime-probe-llc", "cat-partition"),
    }


@pytest.mark.parametrize(
    ("study", "said"),
    [
        ({"workloads": ["modexp"], "victims": ["nobody"]}, "victim"),
        ({"workloads": ["processes"], "victims": ["ladder"]}, "linked with no victim"),
    ],
)
def test_a_workloads_victim_has_to_make_sense(planned, study, said):
    with pytest.raises(BadInput, match=said):
        planned("overhead", study)
