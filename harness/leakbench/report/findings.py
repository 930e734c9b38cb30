# SPDX-License-Identifier: MIT
"""Findings arranged for reading: a table for each tool and machine, a column for each defense."""

from dataclasses import dataclass

from leakbench.report import wording
from leakbench.report.groups import grouped
from leakbench.results.summary import UNDEFENDED, FindingRow, Summary


@dataclass(frozen=True)
class FindingTable:
    workload: str
    machine: str
    evidence: str
    defenses: list[str]  # undefended first
    lines: dict[str, list[str]]  # for each finding, its value under each defense
    notes: list[str]  # why something is absent


def tables(summary: Summary) -> list[FindingTable]:
    groups = grouped(summary.findings, lambda row: (row.workload, row.machine, row.evidence))
    return [_table(rows) for rows in groups.values()]


def _table(rows: list[FindingRow]) -> FindingTable:
    defenses = sorted(grouped(rows, lambda row: row.defense), key=lambda name: name != UNDEFENDED)
    lines = {}
    for name, part in grouped([row for row in rows if not row.reason], _name).items():
        cells = {row.defense: wording.finding(row) for row in part}
        lines[name] = [cells.get(defense, wording.ABSENT) for defense in defenses]
    notes = [
        ", ".join(filter(None, [_name(row), wording.defense(row.defense)])) + f": {row.reason}"
        for row in rows
        if row.reason
    ]
    return FindingTable(rows[0].workload, rows[0].machine, rows[0].evidence, defenses, lines, notes)


def _name(row: FindingRow) -> str:
    named = row.metric.startswith(row.benchmark)
    name = row.metric if named else f"{row.benchmark} {row.metric}".strip()
    return wording.with_params(name, row.params)
