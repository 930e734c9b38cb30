# SPDX-License-Identifier: MIT
"""The short result table that ends a run."""

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from leakbench.errors import printable
from leakbench.report import area, findings, victims, wording
from leakbench.report.groups import grouped
from leakbench.report.matrix import Matrix, matrices
from leakbench.results.summary import AreaRow, Failure, LeakageRow, OverheadRow, Provenance, Summary

_MAX_FAILURES = 6
_MAX_ABSENT = 12
_MAX_SITES = 6
_STYLES = {"leak": "bold red", "no-leak": "bold green", "inconclusive": "yellow"}


def show(summary: Summary, console: Console) -> None:
    """Print verdicts and costs for each machine, then failures.

    Everything goes through `Text`, so that brackets in a name are not taken for markup.
    """
    named = wording.with_variants_named(summary)
    for matrix in matrices(named):
        _machine(matrix, summary, console)
    for rows in victims.asked_about(named).values():
        for row in (row for row in rows if row.sites):
            _sites(row, console)
    for table in findings.tables(named):
        _findings(table, summary, console)
    show_area(summary.area, console)
    if not (summary.leakage or summary.overhead or summary.findings or summary.area):
        console.print("No results: no attack or workload has finished.")
    if any(row.verdict == "no-leak" for row in summary.leakage):
        console.print("no-leak: none detected by this attack in these trials.", style="dim")
    for failure in summary.failures[:_MAX_FAILURES]:
        _failure(failure, console)
    if (more := len(summary.failures) - _MAX_FAILURES) > 0:
        console.print(f"{more} more tests have no result; the report lists them.")


def show_area(rows: list[AreaRow], console: Console) -> None:
    for found in area.tables(rows):
        console.print(Text(found.circuit, "bold"))
        table = _table()
        for heading in found.headings:
            table.add_column(heading, overflow="fold")
        for cells in found.lines:
            table.add_row(*map(Text, cells))
        _print(table, [found.note], console)


def show_claims(summary: Summary, console: Console) -> None:
    for row in summary.claims:
        console.print(Text.assemble((f"{row.id}: {row.finding}", "bold"), f". {row.statement}"))
        lines = [f"published: {row.published} ({row.source})"]
        lines += [f"{row.machine}, {row.evidence}: {row.ours or 'no result'}", row.reason]
        lines += filter(None, [wording.error(row, summary.provenance)])
        console.print(Padding(Text("\n".join(lines)), (0, 0, 0, 2), expand=False))
    for claim in summary.unchecked_claims:
        advice = "no row has its metric and params; see the report, or try --tier full"
        console.print(Text.assemble((f"{claim.id}: not checked", "bold"), f", since {advice}"))


def _machine(matrix: Matrix, summary: Summary, console: Console) -> None:
    verdicts = [r for line in matrix.verdicts.values() for cell in line.values() for r in cell]
    costs = [r for line in matrix.costs.values() for cell in line.values() for r in cell]
    leakage = grouped(verdicts, lambda row: row.evidence)
    overhead = grouped(costs, lambda row: row.evidence)
    # One heading for each kind of evidence labels every number without spending a column.
    for evidence in dict.fromkeys([*leakage, *overhead]):
        label = wording.evidence(evidence, matrix.machine, summary.provenance)
        console.print(Text.assemble((matrix.machine, "bold"), f" ({label})"))
        if evidence in leakage:
            _verdicts(leakage[evidence], console)
        if evidence in overhead:
            _costs(overhead[evidence], summary.provenance, console)


def _verdicts(rows: list[LeakageRow], console: Console) -> None:
    table = _table("attack", "defense", "verdict", "bits/trial", "trials")
    table.columns[-1].justify = "right"
    notes = []
    ran = [row for row in rows if wording.verdict(row) not in ("unsupported", "no result")]
    if len(rows) - len(ran) > _MAX_ABSENT:
        notes.append(f"{len(rows) - len(ran)} more tests have no verdict; the report says why.")
        rows = ran
    for row in rows:
        attack, verdict = _attack(row), wording.verdict(row)
        table.add_row(
            Text(attack),
            Text(row.defense),
            Text(verdict, "yellow" if row.disarmed else _STYLES.get(verdict, "dim")),
            Text(wording.leaked(row, unit="")),
            Text(f"{row.trials:,}" if row.trials else ""),
        )
        if verdict in ("inconclusive", "unsupported") or row.disarmed:
            notes.append(f"{attack}, {row.defense}: {row.reason}")
        if row.claimed and verdict == "leak":
            notes.append(wording.not_stopped(row))
        if row.flips:
            notes.append(f"{attack}, {row.defense}: {row.flipped}")
    if tried := max((row.changes_tried for row in rows), default=0):
        flipping = sum(bool(row.flips) for row in rows)
        notes.append(f"{flipping} of these verdicts flip on one of {tried} changed machines.")
    _print(table, notes, console)


def _sites(row: LeakageRow, console: Console) -> None:
    where = f"{row.params['victim']}, {wording.defense(row.defense)}, leaks here"
    console.print(Text.assemble((where, "bold"), f" ({row.evidence})"))
    sites = victims.by_function(row.sites)
    table = _table("bits", "kind", "grain")
    table.add_column("place", overflow="fold")
    for site, *others in sites[:_MAX_SITES]:
        place = printable(site.where) + f", and {len(others)} more offsets" * bool(others)
        table.add_row(wording.number(site.bits), site.kind, site.grain, Text(place))
    more = len(sites) - _MAX_SITES
    _print(table, [f"{more} more are in the report."] * (more > 0), console)


def _attack(row: LeakageRow) -> str:
    """Short enough for 80 columns: a param whose value is a word needs no name."""
    params = sorted(row.params.items())
    words = (value if isinstance(value, str) else f"{name}={value}" for name, value in params)
    return " ".join([row.attack, *words])


def _costs(rows: list[OverheadRow], provenance: Provenance, console: Console) -> None:
    table = _table("workload", "defense", "metric", "cost [95% interval]")
    notes = wording.error_notes(rows, provenance)
    for row in rows:
        defense = "(noise floor)" if row.control else row.defense
        defense += f" against {row.baseline}" if row.baseline_defended else ""
        cost = f"{wording.ratio(row.ratio)} {wording.interval(row)}".strip()
        table.add_row(Text(row.workload), Text(defense), Text(wording.metric(row)), Text(cost))
        if row.reason:
            notes.append(f"{row.workload}, {defense}: {row.reason}")
    _print(table, notes, console)


def _findings(found: findings.FindingTable, summary: Summary, console: Console) -> None:
    label = wording.evidence(found.evidence, found.machine, summary.provenance)
    console.print(Text.assemble((f"{found.workload} on {found.machine}", "bold"), f" ({label})"))
    table = _table("metric")
    for defense in found.defenses:
        table.add_column(Text(wording.defense(defense)), overflow="fold")
    for name, cells in found.lines.items():
        table.add_row(Text(name), *map(Text, cells))
    if found.lines:
        _print(table, found.notes, console)
    else:
        console.print(Padding(Text("\n".join(found.notes), "dim"), (0, 0, 1, 2), expand=False))


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        # Long names fold; results are never cut.
        is_name = heading in ("attack", "workload", "defense", "metric")
        table.add_column(heading, overflow="fold", no_wrap=not is_name)
    return table


def _print(table: Table, notes: list[str], console: Console) -> None:
    console.print(Padding(table, (0, 0, 0, 2), expand=False))
    for note in dict.fromkeys(notes):
        console.print(Padding(Text(note, "dim"), (0, 0, 0, 2), expand=False))
    console.print()


def _failure(failure: Failure, console: Console) -> None:
    where = f" on {failure.machine}" if failure.machine else ""
    what = f" {failure.test}{where}: {failure.reason}"
    console.print(Text.assemble((failure.state.upper(), "bold red"), what))
    if failure.log:
        # Unwrapped, so that it can be copied.
        console.print(Text(f"  log: {failure.log}"), soft_wrap=True)
