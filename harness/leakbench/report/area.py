# SPDX-License-Identifier: MIT
"""Area and timing arranged for reading: a table for each circuit, beside the published counts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from leakbench.report import wording
from leakbench.report.groups import grouped
from leakbench.results.summary import AreaRow

HEADINGS = ("Module", "Form", "LUTs", "Flip-flops", "RAMs", "Path, ns")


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
        "Modelled: mapped by Yosys to Xilinx's 7 series and never placed, so the longest path "
        "leaves out the wires. RAMs are block RAMs. Changes are from each module's first form."
    )
    note += f" Published: {rows[0].source}." * bool(rows[0].source)
    lines = []
    for module, its in grouped(rows, lambda row: row.module).items():
        ours = {r.form: (r.luts, r.flip_flops, r.block_rams, r.nanoseconds) for r in its}
        theirs = {f"{r.form}, published": (*r.published, None, None) for r in its if r.published}
        lines += [*_lines(module, ours), *_lines(module, theirs)]
    return AreaTable(rows[0].circuit, note, lines)


def _lines(module: str, forms: Mapping[str, Sequence[float | None]]) -> Iterator[list[str]]:
    for form, figures in forms.items():
        yield [module, form, *map(_cell, figures, next(iter(forms.values())))]


def _cell(value: float | None, base: float | None) -> str:
    if value is None:
        return wording.ABSENT
    return f"{round(value, 2):,}" + (
        f" ({value / base - 1:+.1%})" if base and value != base else ""
    )
