# SPDX-License-Identifier: MIT
"""The twin's measured error, from its file to the places where a modelled cost is shown."""

import io
import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from rich.console import Console

import leakbench
from leakbench.catalog.index import Catalog
from leakbench.errors import BadInput
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.report import sections, terminal
from leakbench.report.figures import overview as figures
from leakbench.report.html import render
from leakbench.report.overview import overview
from leakbench.report.tables import tables
from leakbench.results import twin_error
from leakbench.results.merge import merge
from leakbench.results.summary import Summary


def both(**pairs):
    return {name: {"measured": real, "modelled": twin} for name, (real, twin) in pairs.items()}


MADE_UP = {
    "format": 1,
    "silicon": "Abacus 9",
    "programs": both(slow=(2, 2.2), fast=(3, 2), near=(1, 0.98)),
    "costs": both(small=(1.2, 1.15), large=(11, 12), gain=(0.9, 1.1), free=(1, 1.01)),
}
BRIEF = "median error on one CPU: time 10%, overhead 25%"


@pytest.fixture
def file(tmp_path, monkeypatch):
    path = tmp_path / "error.json"
    path.write_text(json.dumps(MADE_UP))
    monkeypatch.setattr(twin_error, "FILE", path)
    return path


@pytest.fixture
def known(summary, file):
    summary.provenance.machines["model"].twin_error = twin_error.of(["out-of-order"])
    summary.claims[0].direction = "undecided"
    return summary


def printed(summary, show=terminal.show):
    output = io.StringIO()
    show(summary, Console(file=output, width=80))
    return " ".join(output.getvalue().split())


def test_the_summary_has_medians_and_the_worst_factor_either_way(file):
    assert twin_error.of(["out-of-order"]).model_dump() == {
        "silicon": "Abacus 9",
        "twin": "",
        "programs": 3,
        "median_time_error": pytest.approx(0.1),
        "worst_time_factor": pytest.approx(1.5),
        "costs": 3,
        "median_excess_error": pytest.approx(0.25),
    }


@pytest.mark.parametrize("programs", [{}, both(a=(0, 1)), both(a=(1, float("nan"))), {"a": 1}])
def test_a_damaged_file_is_named(file, programs):
    file.write_text(json.dumps(MADE_UP | {"programs": programs}))
    with pytest.raises(BadInput, match=r"error\.json is damaged"):
        twin_error.of(["out-of-order"])


def test_a_plan_records_it_only_for_an_out_of_order_machine_and_only_if_there_is_one(file):
    def recorded(*mechanisms):
        catalog = Catalog()
        changed = {"mechanisms": ["cache", *mechanisms]}
        catalog.machines["comet-lake"] = catalog.machines["comet-lake"].model_copy(update=changed)
        request = Request(platform="twin", machines=["comet-lake"], workloads=["stream-read"])
        return planner.make(request, catalog).stored().provenance.twin_error("comet-lake")

    assert recorded("out-of-order").silicon == "Abacus 9"
    assert recorded() is None
    file.unlink()
    assert recorded("out-of-order") is None


def test_the_terminal_shows_it_under_modelled_costs_alone(known):
    measured, modelled = printed(known).split("model (modelled)")
    assert "error" not in measured
    assert "measured on one CPU, Abacus 9, and not for model." in modelled
    for part in ("10% over 3 programs", "1.50", "25% of itself", "docs/twin.md"):
        assert part in modelled
    assert BRIEF in printed(known, terminal.show_claims)


def test_without_costs_in_the_file_only_run_time_is_spoken_of(summary, file):
    file.write_text(json.dumps(MADE_UP | {"costs": {}}))
    summary.provenance.machines["model"].twin_error = twin_error.of(["out-of-order"])
    assert "10% over 3 programs" in printed(summary)
    assert "Overhead" not in printed(summary)


def test_results_stored_without_it_say_that_it_is_not_measured(known, tmp_path):
    known.save(tmp_path / "summary.json")
    assert leakbench.load(tmp_path).provenance.twin_error("model").programs == 3
    stored = known.model_dump(mode="json")
    for machine in stored["provenance"]["machines"].values():
        del machine["twin_error"]
    (tmp_path / "summary.json").write_text(json.dumps(stored))
    assert "error is not measured for model" in printed(Summary.load(tmp_path / "summary.json"))


def test_the_page_has_it_beside_each_table_of_modelled_costs(known):
    page = BeautifulSoup(render(known, lambda row: None), "html.parser")
    note = page.select_one("#overview #twin-error").text
    assert "Abacus 9" in note and "docs/twin.md" in note
    for section in ("claims", "defenses", "overhead"):
        assert {link.text for link in page.select(f'#{section} a[href="#twin-error"]')} == {BRIEF}
    measured = [each for each in page.select("#overhead article") if "desk" in each.h3.text]
    assert {BRIEF in each.text for each in measured} == {False}


def test_exported_tables_and_figures_carry_it(known):
    whole = overview(known)
    found = tables(known, whole)
    assert [line[-1] for line in found["overhead"][1:]] == [
        BRIEF if row.machine == "model" and row.ratio else "" for row in known.overhead
    ]
    assert found["claims"][1][-1] == found["matrix"][-1][-1] == BRIEF
    drawn = [figures.matrix(whole), figures.tradeoff(whole)]
    for section in (each for each in sections.workloads(known) if each.machine == "model"):
        drawn += [plot.figure for part in section.parts for plot in part.plots]
    assert len(drawn) > 2
    for figure in drawn:
        texts = [*figure.texts, *figure.axes[0].texts]
        assert any(BRIEF in " ".join(text.get_text().split()) for text in texts)


def test_joined_runs_do_not_lend_each_other_an_error(known):
    old = Summary(provenance=known.provenance.model_copy(deep=True))
    old.provenance.machines["model"].twin_error = None
    assert merge({Path("new"): known, Path("old"): old}).provenance.twin_error("model")
    old.overhead = [known.overhead[-1].model_copy(update={"workload": "other"})]
    assert not merge({Path("old"): old, Path("new"): known}).provenance.twin_error("model")
