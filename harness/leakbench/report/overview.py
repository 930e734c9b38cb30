# SPDX-License-Identifier: MIT
"""The matrix: a line for each defense, with its cost and a cell for each attack."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from leakbench.report import wording
from leakbench.report.groups import grouped, headline
from leakbench.results.summary import (
    UNDEFENDED,
    Evidence,
    LeakageRow,
    OverheadRow,
    Provenance,
    Summary,
)

State = Literal[
    "leak", "no result", "inconclusive", "disarmed", "partial", "no-leak", "unsupported"
]
WORST_FIRST: tuple[State, ...] = get_args(State)
JUDGED: tuple[State, ...] = ("leak", "disarmed", "partial", "no-leak")


@dataclass(frozen=True)
class Cell:
    """The worst of one attack under one defense, over machines, victims and params."""

    rows: list[LeakageRow]
    idle: list[LeakageRow] = field(default_factory=list)  # those whose control did not leak
    untried: int = 0  # forms of the attack that have no row

    @property
    def counted(self) -> list[LeakageRow]:
        # A test whose attack does not work undefended counts neither way.
        ran = [row for row in self.rows if _state(row) != "unsupported"]
        return [row for row in ran if row not in self.idle] or ran or self.rows

    @property
    def deciding(self) -> list[LeakageRow]:
        worst = min(map(_state, self.counted), key=WORST_FIRST.index)
        return [row for row in self.counted if _state(row) == worst]

    @property
    def states_a_claim(self) -> bool:
        return any(row.claimed is not None for row in self.rows)

    @property
    def claimed(self) -> "Cell | None":
        """The part inside the defense's threat model."""
        rows = [row for row in self.rows if row.claimed]
        return Cell(rows, self.idle, self.untried) if rows else None

    @property
    def shown(self) -> "Cell":
        return self.claimed or self

    @property
    def leaks_outside_claim(self) -> bool:
        return self.state == "leak" != self.shown.state

    def joined(self, other: "Cell | None") -> "Cell":
        if not other:
            return self
        untried = min(self.untried, other.untried)
        return Cell(other.rows + self.rows, other.idle + self.idle, untried)

    @property
    def state(self) -> State:
        worst = _state(self.deciding[0])
        return "partial" if worst == "no-leak" and self.untried else worst

    @property
    def flips(self) -> bool:
        return any(row.flips for row in self.deciding)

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
    variants: list["Line"] = field(default_factory=list)  # those that met an attack they claim

    def count(self, state: State) -> int:
        return sum(cell.state == state for cell in self.cells.values())

    def stands_out(self, attack: str) -> bool:
        """Whether the defense claims that cell, or states no claim at all."""
        cell = self.cells[attack]
        return self.defense != UNDEFENDED and bool(cell.claimed or not cell.states_a_claim)

    @property
    def _known(self) -> list[OverheadRow]:
        """Cheapest first, and against the undefended side if anything was compared with that."""
        known = [row for row in self.costs if row.ratio]
        known = [row for row in known if not row.baseline_defended] or known
        # A variant whose verdicts count for the defense stands in on the other workloads.
        own = {row.workload for row in known}
        known += [row for line in self.variants for row in line._known if row.workload not in own]
        return sorted(known, key=_ratio)

    @property
    def ratios(self) -> dict[Evidence, list[float]]:
        return {
            evidence: [row.ratio for row in rows if row.ratio]
            for evidence, rows in sorted(grouped(self._known, lambda row: row.evidence).items())
        }

    @property
    def priced(self) -> list[OverheadRow]:
        """Each workload's dearest row, cheapest first. If any are measured, only those."""
        rows = [row for row in self._known if row.evidence == "measured"] or self._known
        return sorted((its[-1] for its in grouped(rows, wording.work).values()), key=_ratio)

    @property
    def typical(self) -> OverheadRow | None:
        """The median, or the dearer of the middle two."""
        return self.priced[len(self.priced) // 2] if self.priced else None

    @property
    def typical_on(self) -> str:
        """Its workload, and the variant if one stands in."""
        if not (row := self.typical):
            return ""
        variant = row.defense.removeprefix(self.defense)
        return wording.work(row) + f" with {variant}" * bool(variant)

    @property
    def price(self) -> str:
        row = self.typical
        return f"{wording.overhead(row)} on {self.typical_on} ({row.evidence})" if row else ""


@dataclass(frozen=True)
class Overview:
    attacks: list[str]
    lines: list[Line]  # undefended, then each defense with its variants, then stacks
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def channels(self) -> dict[str, list[str]]:
        return grouped(self.attacks, lambda name: self.provenance.channels.get(name, ""))

    @property
    def defenses(self) -> list[str]:
        stacks = (_plain(line.defense).split("+") for line in self.lines)
        return sorted({name for stack in stacks for name in stack} - {UNDEFENDED})

    def shows(self, state: State) -> bool:
        return any(cell.shown.state == state for line in self.main for cell in line.cells.values())

    def error(self, lines: list[Line]) -> str:
        """That of the modelled costs in `lines`, in a few words. Empty if they have none."""
        return wording.brief_errors((row for its in lines for row in its.costs), self.provenance)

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
        return [
            line
            for line in self.main
            if line.ratios and any(cell.state in JUDGED for cell in line.cells.values())
        ]


def overview(summary: Summary) -> Overview:
    """`summary` has its variants named."""
    leakage = grouped(summary.leakage, lambda row: row.defense)
    overhead = grouped((r for r in summary.overhead if not r.control), lambda row: row.defense)
    controls = leakage.get(UNDEFENDED, [])
    quiet = [row for row in controls if row.verdict != "leak" and not row.failed]
    lines = [
        Line(name, _cells(leakage.get(name, []), quiet, summary), _costs(overhead.get(name, [])))
        for name in sorted({*leakage, *overhead}, key=_order)
    ]
    claiming = [line for line in lines if any(cell.claimed for cell in line.cells.values())]
    for line in lines:
        line.variants.extend(its for its in claiming if its.defense.startswith(f"{line.defense}:"))
    channels = summary.provenance.channels
    attacks = sorted(
        {row.attack for row in summary.leakage},
        key=lambda name: (name not in channels, channels.get(name, "").lower(), name),
    )
    return Overview(attacks, lines, summary.provenance)


def _ratio(row: OverheadRow) -> float:
    return row.ratio or 0


def _state(row: LeakageRow) -> State:
    if row.failed:
        return "no result"
    return "disarmed" if row.disarmed and row.verdict == "no-leak" else row.verdict


def _cells(rows: list[LeakageRow], quiet: list[LeakageRow], summary: Summary) -> dict[str, Cell]:
    """`quiet` holds the undefended rows that did not leak."""
    cells = {}
    for attack, its in sorted(grouped(rows, lambda row: row.attack).items()):
        undecided = (row for row in its if _state(row) == "inconclusive")
        silent = [(row.machine, row.params) for row in quiet if row.attack == attack]
        idle = [row for row in undecided if (row.machine, row.params) in silent]
        forms = summary.provenance.forms.get(attack, [])
        keys = {key for form in forms for key in form}
        tried = [{key: row.params[key] for key in keys & row.params.keys()} for row in its]
        cells[attack] = Cell(its, idle, sum(form not in tried for form in forms))
    return cells


def _costs(rows: list[OverheadRow]) -> list[OverheadRow]:
    studies = grouped(rows, lambda row: (row.workload, row.machine, row.baseline))
    return [row for key in sorted(studies) for row in headline(studies[key])]


def _plain(defense: str) -> str:
    return defense.partition(":")[0]


def _order(defense: str) -> tuple[bool, int, str, str]:
    return defense != UNDEFENDED, _plain(defense).count("+"), _plain(defense), defense
