# SPDX-License-Identifier: MIT
"""What the run found, in sentences: one for each defense, then the leaks inside their claims."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from leakbench.report import wording
from leakbench.report.groups import grouped
from leakbench.report.overview import WORST_FIRST, Cell, Line, Overview, State
from leakbench.results.summary import UNDEFENDED, LeakageRow, OverheadRow, Summary

_VERBS: dict[State, str] = {
    "leak": "fails to stop",
    "no result": "has no result against",
    "inconclusive": "is undecided against",
    "disarmed": "merely disarms",
    "partial": "stops the tested forms of",
    "no-leak": "stops",
    "unsupported": "could not be tested against",
}


@dataclass(frozen=True)
class Statement:
    defense: str
    state: State  # the worst inside its claim
    protection: str  # a sentence that begins with the defense's name, less that name
    cost: str


@dataclass(frozen=True)
class Opening:
    statements: list[Statement]
    broken: list[LeakageRow]  # leaks inside a threat model
    assumed: list[LeakageRow]  # verdicts that another assumption of the twin changes
    claims: str  # how many published findings had each outcome


def opening(summary: Summary, whole: Overview) -> Opening:
    """`summary` has its variants named."""
    families = grouped(whole.lines, lambda line: line.defense.partition(":")[0])
    families.pop(UNDEFENDED, None)
    # A stack of defenses that each have a sentence is left to the matrix.
    told = [name for name in families if "+" not in name or {*name.split("+")} - families.keys()]
    rows = [row for line in whole.lines for cell in line.cells.values() for row in cell.rows]
    outcomes = Counter(row.outcome for row in summary.claims)
    return Opening(
        [_statement(name, families[name]) for name in told],
        [row for row in rows if row.claimed and row.verdict == "leak"],
        [row for row in rows if row.flips],
        ", ".join(f"{outcome}: {count}" for outcome, count in sorted(outcomes.items())),
    )


def _statement(name: str, family: list[Line]) -> Statement:
    """`family` is the plain defense, if it ran, and then its variants."""
    stated = any(cell.states_a_claim for line in family for cell in line.cells.values())
    cells: dict[str, Cell] = {}
    # Without a claim, a variant may be a control that is meant to leak.
    for line in family if stated else [its for its in family if its.cells][:1]:
        for attack, cell in line.cells.items():
            if part := cell.claimed if stated else cell:
                cells[attack] = part.joined(cells.get(attack))
    states = (cell.state for cell in cells.values())
    state: State = min(states, key=WORST_FIRST.index, default="unsupported")
    if not cells:
        protection = "met no attack that it claims to stop." if stated else "met no attack."
    else:
        protection = ("" if stated else "makes no claim, and ") + "; ".join(_clauses(cells)) + "."
    priced = next((line for line in family if line.priced), None)
    return Statement(
        name, state, protection, _cost(name, priced) if priced else "No cost is known."
    )


def _clauses(cells: dict[str, Cell]) -> Iterator[str]:
    for state, verb in _VERBS.items():
        its = {attack: cell for attack, cell in sorted(cells.items()) if cell.state == state}
        if its:
            names = wording.series([attack + _share(cell) for attack, cell in its.items()])
            rows = (row for cell in its.values() if cell.evidence for row in cell.deciding)
            evidence = wording.series(sorted({row.evidence for row in rows}))
            yield f"{verb} {names}" + f" ({evidence})" * bool(evidence)


def _share(cell: Cell) -> str:
    some = cell.state in ("leak", "inconclusive", "disarmed") and cell.deciding != cell.counted
    return f" in {len(cell.deciding)} of {len(cell.counted)} tests" * some


def _cost(name: str, line: Line) -> str:
    typical, dearest = line.typical, line.priced[-1]
    assert typical
    said = f"It costs {_on(typical, name)}"
    return f"{said}." if dearest is typical else f"{said}, and at most {_on(dearest, name)}."


def _on(row: OverheadRow, name: str) -> str:
    how = [row.evidence, row.machine]
    how += [f"as {row.defense}"] * (row.defense != name)
    how += [f"against {row.baseline}"] * row.baseline_defended
    figure = f"{wording.overhead(row)} {wording.overhead_interval(row)}".strip()
    return f"{figure} on {wording.work(row)} ({', '.join(how)})"
