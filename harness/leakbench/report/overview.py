# SPDX-License-Identifier: MIT
"""The first screen: a line for each defense, with its cost and a cell for each attack."""

from dataclasses import dataclass
from typing import Literal

from leakbench.report import wording
from leakbench.report.groups import grouped, headline
from leakbench.results.summary import UNDEFENDED, Evidence, LeakageRow, OverheadRow, Summary

State = Literal["leak", "mixed", "no-leak", "inconclusive", "unsupported", "no result"]


@dataclass(frozen=True)
class Cell:
    """One attack under one defense, on every machine and with every victim and param."""

    rows: list[LeakageRow]

    @property
    def state(self) -> State:
        verdicts = {wording.verdict(row) for row in self.rows}
        if verdicts >= {"leak", "no-leak"}:
            return "mixed"
        # A test that failed might have leaked, so it outranks those that did not.
        order: list[State] = ["leak", "no result", "no-leak", "inconclusive", "unsupported"]
        return next(state for state in order if state in verdicts)

    @property
    def deciding(self) -> list[LeakageRow]:
        wanted = ("leak", "no-leak") if self.state == "mixed" else (self.state,)
        return [row for row in self.rows if wording.verdict(row) in wanted]

    @property
    def evidence(self) -> str:
        """Empty if nothing ran."""
        ran = self.state not in ("unsupported", "no result")
        return ", ".join(sorted({row.evidence for row in self.deciding})) if ran else ""


@dataclass(frozen=True)
class Line:
    defense: str
    cells: dict[str, Cell]  # by attack
    costs: list[OverheadRow]  # a workload's geometric mean, or else each of its metrics

    def count(self, state: State) -> int:
        return sum(cell.state == state for cell in self.cells.values())

    @property
    def ratios(self) -> dict[Evidence, list[float]]:
        """Against the undefended side, if anything was compared with that."""
        known = [row for row in self.costs if row.ratio is not None]
        known = [row for row in known if not row.baseline_defended] or known
        return {
            evidence: sorted(row.ratio for row in rows if row.ratio is not None)
            for evidence, rows in sorted(grouped(known, lambda row: row.evidence).items())
        }


@dataclass(frozen=True)
class Overview:
    attacks: list[str]
    lines: list[Line]  # undefended, then each defense with its variants, then stacks

    @property
    def main(self) -> list[Line]:
        """Without variants of a defense that ran as such: many are controls that should leak."""
        names = {line.defense for line in self.lines}
        unjudged = {line.defense for line in self.lines if not line.cells}

        def aside(line: Line) -> bool:
            plain = _plain(line.defense)
            if line.cells and plain in unjudged:
                return False
            return plain in names or (not line.costs and names >= {*plain.split("+")})

        return [line for line in self.lines if ":" not in line.defense or not aside(line)]

    @property
    def tradeoffs(self) -> list[Line]:
        """The defenses that have both a verdict and a cost."""
        judged = ("leak", "mixed", "no-leak")
        return [
            line
            for line in self.main
            if line.ratios and any(cell.state in judged for cell in line.cells.values())
        ]


def overview(summary: Summary) -> Overview:
    """`summary` has its variants named."""
    leakage = grouped(summary.leakage, lambda row: row.defense)
    overhead = grouped((r for r in summary.overhead if not r.control), lambda row: row.defense)
    lines = [
        Line(name, _cells(leakage.get(name, [])), _costs(overhead.get(name, [])))
        for name in sorted({*leakage, *overhead}, key=_order)
    ]
    return Overview(sorted({row.attack for row in summary.leakage}), lines)


def _cells(rows: list[LeakageRow]) -> dict[str, Cell]:
    by_attack = grouped(rows, lambda row: row.attack)
    return {attack: Cell(by_attack[attack]) for attack in sorted(by_attack)}


def _costs(rows: list[OverheadRow]) -> list[OverheadRow]:
    studies = grouped(rows, lambda row: (row.workload, row.machine, row.baseline))
    return [row for key in sorted(studies) for row in headline(studies[key])]


def _plain(defense: str) -> str:
    return defense.partition(":")[0]


def _order(defense: str) -> tuple[bool, int, str, str]:
    return defense != UNDEFENDED, _plain(defense).count("+"), _plain(defense), defense
