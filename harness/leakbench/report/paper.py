# SPDX-License-Identifier: MIT
"""The tables for a paper: what has a result, in few columns, and worded as on the page."""

from collections.abc import Iterator

from leakbench.report import wording
from leakbench.report.latex import Table, latex
from leakbench.report.overview import Line, Overview
from leakbench.results.summary import ClaimRow, LeakageRow, OverheadRow, Summary

_ATTACKS_A_TABLE = 16
_LETTERS = {"leak": "L", "no-leak": "N", "disarmed": "D", "partial": "P", "inconclusive": "U"}
_KEY = (
    "Defenses against attacks. L: leak. N: no leak found. D: only disarmed. P: no leak in the "
    "forms that ran. U: undecided. A small letter lies outside the defense's claim. "
    "Verdicts are modelled, or with a prime also measured."
)


def tables(summary: Summary, whole: Overview) -> dict[str, str]:
    """By file name, the LaTeX of those that have any lines."""
    costs = [row for line in whole.lines for row in line.costs if row.ratio is not None]
    notes = wording.error_notes(costs, summary.provenance, advice=False)
    verdicts = [row for row in summary.leakage if row.verdict != "unsupported" or row.failed]
    found = {
        "leakage": (_leakage(verdicts), "Leakage. A bound is one-sided, at 95%."),
        "overhead": (_overhead(costs), " ".join(["Costs, as ratios to the baseline.", *notes])),
        "claims": (_claims(summary.claims), "Published claims beside our results."),
    }
    made = {name: latex(table, caption) for name, (table, caption) in found.items() if table[1:]}
    return made | ({"matrix": "".join(_matrices(whole))} if whole.lines else {})


def _matrices(whole: Overview) -> Iterator[str]:
    error = whole.error(whole.main)
    caption = _KEY + f" Modelled costs: {error}." * bool(error)
    for start in range(0, len(whole.attacks) or 1, _ATTACKS_A_TABLE):
        attacks = whole.attacks[start : start + _ATTACKS_A_TABLE]
        table: Table = [["Defense", "Median cost", *attacks]]
        for line in whole.main:
            letters = (_letter(line, attack) for attack in attacks)
            table.append([wording.stack(line.defense), line.price, *letters])
        yield latex(table, caption, upright=2)


def _letter(line: Line, attack: str) -> str:
    cell = line.cells[attack].shown if attack in line.cells else None
    if not cell or cell.state not in _LETTERS:
        return wording.ABSENT
    letter = _LETTERS[cell.state] if line.stands_out(attack) else _LETTERS[cell.state].lower()
    return letter + "'" * ("measured" in cell.evidence)


def _where(row: LeakageRow | OverheadRow | ClaimRow) -> str:
    return f"{row.machine}, {row.evidence}"


def _leakage(rows: list[LeakageRow]) -> Table:
    table: Table = [["Attack", "Defense", "Machine", "Verdict", "Bits a trial", "p", "Trials"]]
    for row in rows:
        verdict = "disarmed" if row.disarmed and row.verdict == "no-leak" else wording.verdict(row)
        figures = [wording.leaked(row, ""), wording.p_value(row.p_value), f"{row.trials:,}"]
        names = [wording.test(row), wording.stack(row.defense), _where(row)]
        table.append([*names, verdict, *figures])
    return table


def _overhead(rows: list[OverheadRow]) -> Table:
    table: Table = [["Workload", "Defense", "Baseline", "Machine", "Cost", "95% interval", "Runs"]]
    for row in rows:
        names = [wording.workload(row), wording.stack(row.defense), wording.defense(row.baseline)]
        figures = [wording.ratio(row.ratio), wording.interval(row), row.runs]
        table.append([*names, _where(row), *figures])
    return table


def _claims(rows: list[ClaimRow]) -> Table:
    table: Table = [["Claim", "Published", "Here", "Machine", "Outcome"]]
    for row in rows:
        ours = row.ours or "no result"
        table.append(
            [f"{row.statement} ({row.source})", row.published, ours, _where(row), row.finding]
        )
    return table
