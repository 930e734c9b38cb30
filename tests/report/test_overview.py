# SPDX-License-Identifier: MIT
"""How rows become cells, and cells become files."""

import csv
import json

import pytest

from leakbench.report import wording
from leakbench.report.overview import Cell, overview
from leakbench.results.summary import Summary


@pytest.mark.parametrize(
    ("verdicts", "state"),
    [
        (["no-leak", "leak", "unsupported"], "leak"),
        (["no-leak", "disarmed"], "disarmed"),
        (["unsupported", "no-leak"], "no-leak"),
        (["inconclusive", "leak", "failed"], "leak"),
        (["no-leak", "failed"], "no result"),
        (["unsupported", "no-leak", "inconclusive"], "inconclusive"),
        (["unsupported", "inconclusive"], "inconclusive"),
    ],
)
def test_a_cell_never_hides_a_leak_or_a_failure(summary, verdicts, state):
    special = {
        "failed": {"verdict": "inconclusive", "failed": True},
        "disarmed": {"verdict": "no-leak", "disarmed": True},
    }
    changes = [special.get(verdict, {"verdict": verdict}) for verdict in verdicts]
    assert Cell([summary.leakage[0].model_copy(update=each) for each in changes]).state == state


@pytest.mark.parametrize(("calibration", "state"), [("ok", "no-leak"), ("failed", "disarmed")])
def test_a_row_of_the_first_release_is_disarmed_by_its_notes(summary, calibration, state):
    stored = summary.leakage[0].model_dump(exclude={"disarmed"})
    stored |= {"verdict": "no-leak", "notes": {"calibration": calibration}}
    assert Cell(Summary(leakage=[stored]).leakage).state == state


def test_a_cell_is_green_only_if_every_form_that_works_was_stopped(summary):
    def row(defense, verdict, **params):
        fields = {"attack": "a", "defense": defense, "verdict": verdict, "params": params}
        return summary.leakage[0].model_copy(update=fields)

    def state(*more):
        whole = Summary(leakage=[row("none", "leak"), row("d", "no-leak"), *more])
        whole.provenance.forms = {"a": [{}, {"reset": "evict"}]}
        return overview(whole).lines[1].cells["a"].state

    assert state() == "partial"
    for control, defended, expected in [
        ("leak", "no-leak", "no-leak"),
        ("leak", "leak", "leak"),
        ("leak", "inconclusive", "inconclusive"),
        ("inconclusive", "inconclusive", "no-leak"),
    ]:
        harder = [row("none", control, reset="evict"), row("d", defended, reset="evict")]
        assert state(*harder) == expected


def test_a_variant_counts_for_itself_alone(summary):
    (stopped,) = (r for r in summary.leakage if (r.attack, r.verdict) == ("stride", "no-leak"))
    unused = stopped.model_copy(update={"verdict": "leak", "params": {"variant": "unused"}})

    def main(*rows):
        lines = overview(wording.with_variants_named(Summary(leakage=list(rows)))).main
        return {line.defense: line.cells["stride"].state for line in lines}

    assert main(unused, stopped) == {"shield": "no-leak"}
    assert main(unused) == {"shield:unused": "leak"}


def test_a_defense_that_met_attacks_only_as_a_variant_shows_that_verdict(summary):
    row = summary.leakage[0].model_copy(update={"defense": "d", "params": {"variant": "v"}})
    cost = summary.overhead[0].model_copy(update={"defense": "d", "params": {}, "control": False})
    whole = overview(wording.with_variants_named(Summary(leakage=[row], overhead=[cost])))
    assert [line.defense for line in whole.main] == ["d", "d:v"]


def test_figures_and_tables_come_as_files(project, summary):
    summary.claims[0].statement = r"=1+1 & 5% of \input{x}"
    summary.save(project.out / "summary.json")
    assert project.leakbench("report", "out", "--export", "paper").returncode == 0
    figures, tables = project.folder / "paper/figures", project.folder / "paper/tables"
    drawn = {file.stem for file in figures.glob("*.svg")}
    assert drawn > {"matrix", "leakage-against-cost"}
    assert all((figures / f"{name}.pdf").read_bytes().startswith(b"%PDF") for name in drawn)

    def rows(name):
        return list(csv.DictReader((tables / f"{name}.csv").read_text().splitlines()))

    assert [row["stride"] for row in rows("matrix")] == ["leak (modelled)", "no-leak (modelled)"]
    assert [row["ci_low"] for row in rows("overhead")] == [
        str(row.ci_low or "") for row in summary.overhead
    ]
    assert rows("claims")[0]["statement"].startswith("'=1+1")
    tex = (tables / "claims.tex").read_text().replace(r"\allowbreak{}", "")
    assert r"=1+1 \& 5\% of \textbackslash{}input\{x\} (" in tex


def test_an_empty_folder_is_reported_as_missing(project, summary):
    summary.save(project.out / "summary.json")
    (project.folder / "later").mkdir()
    for _ in range(2):
        assert project.leakbench("report", "later").returncode == 0
        assert "No results" in (project.folder / "later/report.html").read_text()
    both = json.loads(project.leakbench("report", "out", "later", "--json").stdout)
    assert len(both["leakage"]) == len(summary.leakage)
    assert both["failures"][-1]["test"] == "everything in later"
    assert project.leakbench("report", "misspelt").returncode == 2


def test_a_clash_is_named(project, summary):
    for folder in ("a", "b"):
        summary.save(project.folder / folder / "summary.json")
    done = project.leakbench("report", "a", "b")
    assert done.returncode == 2
    assert "a and b both hold 'desk, reload, none'" in done.stderr
