# SPDX-License-Identifier: MIT
"""The report's tables for CSV files: every row, with every digit."""

from collections.abc import Sequence

from pydantic import BaseModel

from leakbench.report import wording
from leakbench.report.latex import Table, latex
from leakbench.report.overview import Overview
from leakbench.results.summary import ClaimRow, OverheadRow, Summary

_LEAKAGE = "attack params defense machine evidence verdict trials p_value bits bits_upper"
_OVERHEAD = "workload metric params defense baseline machine evidence control runs ratio ci_low"
_CLAIMS = (
    "id statement source hardware published ours machine evidence outcome reason figure direction"
)

__all__ = ["Table", "latex", "tables"]


def tables(summary: Summary, overview: Overview) -> dict[str, Table]:
    """By file name, those that have any lines."""
    found = {
        "matrix": _matrix(overview),
        "leakage": _listed(summary.leakage, f"{_LEAKAGE} recovered recoverable reason claimed"),
        "overhead": _with_errors(summary.overhead, f"{_OVERHEAD} ci_high reason", summary),
        "claims": _with_errors(summary.claims, _CLAIMS, summary),
    }
    return {name: table for name, table in found.items() if table[1:]}


def _matrix(overview: Overview) -> Table:
    lines: list[list[object]] = []
    for line in overview.lines:
        costs = line.price.removeprefix("+")  # or it would pass for a formula
        cells = {
            attack: f"{cell.state} ({cell.evidence})" if cell.evidence else cell.state
            for attack, cell in line.cells.items()
        }
        verdicts = (cells.get(attack, "not run") for attack in overview.attacks)
        lines.append([line.defense, costs, *verdicts, overview.error([line])])
    return [["defense", "cost", *overview.attacks, "twin_error"], *lines]


def _with_errors(rows: Sequence[OverheadRow | ClaimRow], fields: str, summary: Summary) -> Table:
    errors = ["twin_error", *(wording.error(row, summary.provenance) for row in rows)]
    return [[*line, error] for line, error in zip(_listed(rows, fields), errors, strict=True)]


def _listed(rows: Sequence[BaseModel], fields: str) -> Table:
    def value(row: BaseModel, name: str) -> object:
        found = getattr(row, name)
        if name == "verdict" and getattr(row, "failed", False):
            return "no result"
        if name == "p_value" and found is not None:
            return max(found, wording.LEAST_P)
        return wording.listed(found) if name == "params" else found

    return [fields.split(), *([value(row, name) for name in fields.split()] for row in rows)]
