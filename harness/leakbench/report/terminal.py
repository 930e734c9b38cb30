# SPDX-License-Identifier: MIT
"""The short result table that ends a run."""

from rich.console import Console

from leakbench.errors import printable
from leakbench.report import area, findings, victims, wording
from leakbench.report.columns import Styled, say, table
from leakbench.report.groups import grouped
from leakbench.report.matrix import Matrix, matrices
from leakbench.results.summary import AreaRow, Failure, LeakageRow, OverheadRow, Provenance, Summary

_MAX_FAILURES = 6
_MAX_ABSENT = 12
_MAX_SITES = 6
_STYLES = {"leak": "bold red", "no-leak": "bold green", "inconclusive": "yellow"}


def show(summary: Summary, console: Console) -> None:
    """Print verdicts and costs for each machine, then failures."""
    named = wording.with_variants_named(summary)
    for matrix in matrices(named):
        _machine(matrix, summary, console)
    for rows in victims.asked_about(named).values():
        for row in (row for row in rows if row.sites):
            _sites(row, console)
    for found in findings.tables(named):
        _findings(found, summary, console)
    show_area(summary.area, console)
    if not (summary.leakage or summary.overhead or summary.findings or summary.area):
        say(console, "No results: no attack or workload has finished.")
    if any(row.verdict == "no-leak" for row in summary.leakage):
        say(console, ("no-leak: none detected by this attack in these trials.", "dim"))
    for failure in summary.failures[:_MAX_FAILURES]:
        _failure(failure, console)
    if (more := len(summary.failures) - _MAX_FAILURES) > 0:
        say(console, f"{more} more tests have no result; the report lists them.")


def show_area(rows: list[AreaRow], console: Console) -> None:
    for found in area.tables(rows):
        say(console, (found.circuit, "bold"))
        table(console, found.headings, found.lines, [found.note])


def show_claims(summary: Summary, console: Console) -> None:
    for row in summary.claims:
        say(console, (f"{row.id}: {row.finding}", "bold"), f". {row.statement}")
        lines = [f"published: {row.published} ({row.source})"]
        lines += [f"{row.machine}, {row.evidence}: {row.ours or 'no result'}", row.reason]
        for line in filter(None, [*lines, wording.error(row, summary.provenance)]):
            say(console, line, indent="  ")
    for claim in summary.unchecked_claims:
        advice = "no row has its metric and params; see the report, or try --tier full"
        say(console, (f"{claim.id}: not checked", "bold"), f", since {advice}")


def _machine(matrix: Matrix, summary: Summary, console: Console) -> None:
    verdicts = [r for line in matrix.verdicts.values() for cell in line.values() for r in cell]
    costs = [r for line in matrix.costs.values() for cell in line.values() for r in cell]
    leakage = grouped(verdicts, lambda row: row.evidence)
    overhead = grouped(costs, lambda row: row.evidence)
    # One heading for each kind of evidence labels every number without spending a column.
    for evidence in dict.fromkeys([*leakage, *overhead]):
        label = wording.evidence(evidence, matrix.machine, summary.provenance)
        say(console, (matrix.machine, "bold"), f" ({label})")
        if evidence in leakage:
            _verdicts(leakage[evidence], console)
        if evidence in overhead:
            _costs(overhead[evidence], summary.provenance, console)


def _verdicts(rows: list[LeakageRow], console: Console) -> None:
    lines: list[list[Styled]] = []
    notes = []
    ran = [row for row in rows if wording.verdict(row) not in ("unsupported", "no result")]
    if len(rows) - len(ran) > _MAX_ABSENT:
        notes.append(f"{len(rows) - len(ran)} more tests have no verdict; the report says why.")
        rows = ran
    for row in rows:
        attack, verdict = wording.test(row), wording.verdict(row)
        style = "yellow" if row.disarmed else _STYLES.get(verdict, "dim")
        figures = [wording.leaked(row, unit=""), f"{row.trials:,}" if row.trials else ""]
        lines.append([attack, row.defense, (verdict, style), *figures])
        if verdict in ("inconclusive", "unsupported") or row.disarmed:
            notes.append(f"{attack}, {row.defense}: {row.reason}")
        if row.claimed and verdict == "leak":
            notes.append(wording.not_stopped(row))
        if row.flips:
            notes.append(f"{attack}, {row.defense}: {row.flipped}")
    if tried := max((row.changes_tried for row in rows), default=0):
        flipping = sum(bool(row.flips) for row in rows)
        notes.append(f"{flipping} of these verdicts flip on one of {tried} changed machines.")
    table(console, ["attack", "defense", "verdict", "bits/trial", "trials"], lines, notes)


def _sites(row: LeakageRow, console: Console) -> None:
    where = f"{row.params['victim']}, {wording.defense(row.defense)}, leaks here"
    say(console, (where, "bold"), f" ({row.evidence})")
    sites = victims.by_function(row.sites)
    lines = []
    for site, *others in sites[:_MAX_SITES]:
        place = site.where + f", and {len(others)} more offsets" * bool(others)
        lines.append([place, wording.number(site.bits), site.kind, site.grain])
    more = len(sites) - _MAX_SITES
    notes = [f"{more} more are in the report."] * (more > 0)
    table(console, ["place", "bits", "kind", "grain"], lines, notes)


def _costs(rows: list[OverheadRow], provenance: Provenance, console: Console) -> None:
    lines, notes = [], wording.error_notes(rows, provenance)
    for row in rows:
        defense = "(noise floor)" if row.control else row.defense
        defense += f" against {row.baseline}" if row.baseline_defended else ""
        cost = f"{wording.ratio(row.ratio)} {wording.interval(row)}".strip()
        lines.append([row.workload, defense, wording.metric(row), cost])
        if row.reason:
            notes.append(f"{row.workload}, {defense}: {row.reason}")
    table(console, ["workload", "defense", "metric", "cost [95% interval]"], lines, notes)


def _findings(found: findings.FindingTable, summary: Summary, console: Console) -> None:
    label = wording.evidence(found.evidence, found.machine, summary.provenance)
    say(console, (f"{found.workload} on {found.machine}", "bold"), f" ({label})")
    lines = [[name, *cells] for name, cells in found.lines.items()]
    table(console, ["metric", *map(wording.defense, found.defenses)], lines, found.notes)


def _failure(failure: Failure, console: Console) -> None:
    where = f" on {failure.machine}" if failure.machine else ""
    what = " ".join(f"{failure.test}{where}: {failure.reason}".split())
    say(console, (failure.state.upper(), "bold red"), f" {what}")
    if failure.log:
        # Unwrapped, so that it can be copied.
        console.out(printable(f"  log: {failure.log}"), highlight=False)
