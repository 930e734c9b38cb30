# SPDX-License-Identifier: MIT
"""Overhead rows arranged by workload: each beside its noise floor, and sweeps as curves."""

from dataclasses import dataclass

from leakbench.report import wording
from leakbench.report.groups import grouped
from leakbench.results.summary import GEOMEAN, OverheadRow

MIN_CURVE_POINTS = 3


@dataclass(frozen=True)
class Sweep:
    """One metric over the values of a numeric param."""

    title: str
    param: str
    rows: list[OverheadRow]


@dataclass(frozen=True)
class CostLine:
    """A line of the table. Where no defense ran there is only the floor."""

    cost: OverheadRow | None
    floor: OverheadRow | None


Line = CostLine  # its name in an earlier release


def split(rows: list[OverheadRow]) -> tuple[list[OverheadRow], list[Sweep]]:
    """Part one workload's rows into single metrics, the geometric mean first, and sweeps."""
    sweeps = [
        sweep for part in grouped(rows, lambda row: row.metric).values() for sweep in _sweeps(part)
    ]
    swept = {id(row) for sweep in sweeps for row in sweep.rows}
    singles = [row for row in rows if id(row) not in swept]
    return sorted(singles, key=lambda row: row.metric != GEOMEAN), sweeps


def _sweeps(rows: list[OverheadRow]) -> list[Sweep]:
    numeric = [
        (name, value)
        for row in rows
        for name, value in sorted(row.params.items())
        if not isinstance(value, str)
    ]
    values = grouped(dict.fromkeys(numeric), lambda pair: pair[0])
    if not values:
        return []
    param = max(values, key=lambda name: len(values[name]))

    def title(row: OverheadRow) -> str:
        others = {name: value for name, value in row.params.items() if name != param}
        return wording.with_params(wording.metric_name(row), others)

    placed = [row for row in rows if not isinstance(row.params.get(param, ""), str)]
    return [
        Sweep(name, param, sorted(part, key=lambda row: float(row.params[param])))
        for name, part in grouped(placed, title).items()
        if len({row.params[param] for row in part}) >= MIN_CURVE_POINTS
    ]


def lines(rows: list[OverheadRow]) -> list[CostLine]:
    table = []
    for part in grouped(rows, lambda row: (wording.metric(row), row.baseline)).values():
        floor = next((row for row in part if row.control), None)
        table += [CostLine(row, floor) for row in part if not row.control] or [
            CostLine(None, floor)
        ]
    return table
