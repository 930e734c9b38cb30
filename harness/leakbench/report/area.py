# SPDX-License-Identifier: MIT
"""Area and timing arranged for reading: a table for each circuit, beside the published counts."""

from dataclasses import dataclass

from leakbench.report import wording
from leakbench.report.groups import grouped
from leakbench.results.summary import AreaRow

HEADINGS = (
    "Module", "Form", "LUTs", "Published LUTs", "Flip-flops", "Published flip-flops",
    "Block RAMs", "Longest path, ns",
)  # fmt: skip


@dataclass(frozen=True)
class AreaTable:
    circuit: str
    note: str
    lines: list[list[str]]
    headings: tuple[str, ...] = HEADINGS


def tables(rows: list[AreaRow]) -> list[AreaTable]:
    return [_table(its) for its in grouped(rows, lambda row: row.circuit).values()]


def _table(rows: list[AreaRow]) -> AreaTable:
    note = (
        "Modelled: mapped by Yosys to Xilinx's 7 series and never placed, so a path's delay "
        "leaves out the wires. Changes are from each module's first form."
    )
    note += f" Published: {rows[0].source}." * bool(rows[0].source)
    modules = grouped(rows, lambda row: row.module).values()
    return AreaTable(rows[0].circuit, note, [_line(row, its[0]) for its in modules for row in its])


def _figures(row: AreaRow) -> list[float | None]:
    luts, flip_flops = row.published or (None, None)
    return [row.luts, luts, row.flip_flops, flip_flops, row.block_rams, row.nanoseconds]


def _line(row: AreaRow, first: AreaRow) -> list[str]:
    cells = [row.module, row.form]
    for value, base in zip(_figures(row), _figures(first), strict=True):
        change = f" ({value / base - 1:+.1%})" if value and base and row is not first else ""
        cells.append(wording.ABSENT if value is None else f"{round(value, 2):,}{change}")
    return cells
