# SPDX-License-Identifier: MIT
"""Rows arranged for the terminal: for each machine, attacks and workloads against defenses."""

from dataclasses import dataclass

from leakbench.report import wording
from leakbench.report.groups import grouped, headline
from leakbench.results.summary import UNDEFENDED, LeakageRow, OverheadRow, Summary


@dataclass(frozen=True)
class Matrix:
    machine: str
    defenses: list[str]
    verdicts: dict[str, dict[str, list[LeakageRow]]]  # by attack with its params, then defense
    costs: dict[str, dict[str, list[OverheadRow]]]  # by workload, then defense


def matrices(summary: Summary) -> list[Matrix]:
    leakage = grouped(summary.leakage, lambda row: row.machine)
    overhead = grouped(summary.overhead, lambda row: row.machine)
    return [
        _matrix(machine, leakage.get(machine, []), overhead.get(machine, []))
        for machine in dict.fromkeys([*leakage, *overhead])
    ]


def _matrix(machine: str, leakage: list[LeakageRow], overhead: list[OverheadRow]) -> Matrix:
    defenses = dict.fromkeys([*(row.defense for row in leakage), *map(_column, overhead)])
    attacks = grouped(leakage, lambda row: wording.with_params(row.attack, row.params))
    workloads = grouped(overhead, lambda row: row.workload)
    return Matrix(
        machine,
        sorted(defenses, key=lambda name: name != UNDEFENDED),
        {
            attack: grouped(sorted(rows, key=lambda r: r.defense != UNDEFENDED), _defense)
            for attack, rows in attacks.items()
        },
        {
            workload: {name: headline(part) for name, part in grouped(rows, _column).items()}
            for workload, rows in workloads.items()
        },
    )


def _defense(row: LeakageRow) -> str:
    return row.defense


def _column(row: OverheadRow) -> str:
    """A noise floor goes in the undefended column, where it is beside the costs that it bounds."""
    return UNDEFENDED if row.control else row.defense
