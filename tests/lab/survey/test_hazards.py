# SPDX-License-Identifier: MIT
"""An attack that can damage a host is planned there only if asked for and allowed. None runs."""

import pytest

from leakbench.errors import BadInput
from leakbench.hosts.lab.inventory import Inventory
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.plan.work import Work


@pytest.fixture
def plan(project, intel, monkeypatch):
    monkeypatch.setenv("LEAKBENCH_HOSTS", str(project.folder / "hosts"))

    monkeypatch.setattr(Inventory, "_look", lambda inventory: intel.survey())

    def make(hazards, **options):
        project.write("hosts/intel.yaml", f"ssh: unused\ndedicated: true\nhazards: [{hazards}]")
        return planner.make(Request(platform="intel", **options))

    return make


def test_dedicated_is_not_consent(plan, project):
    made = plan("", attacks=["rowhammer"])
    assert not made.jobs
    assert not Work(made, project.out).warnings()
    assert "lose all data on intel, add `hazards: [rowhammer]`" in made.planned[0].unsupported


def test_with_consent_it_is_planned_with_a_warning(plan, project):
    made = plan("rowhammer", attacks=["rowhammer"])
    assert [job.tests[0].subject for job in made.jobs.values()] == ["rowhammer"] * 5
    (warning,) = Work(made, project.out).warnings()
    assert "destroy data" in warning


def test_consent_does_not_put_it_in_a_tier(plan, project):
    study = "{format: 1, name: e, summary: s, leakage: [{attacks: [rowhammer]}]}"
    project.write("experiments/e.yaml", study)
    subjects = {test.subject for test in plan("rowhammer").stored().tests}
    assert "meltdown" in subjects
    assert "rowhammer" not in subjects


def test_a_misspelt_consent_is_refused(plan):
    with pytest.raises(BadInput, match="did you mean 'rowhammer'"):
        plan("rowhamer")
