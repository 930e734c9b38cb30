# SPDX-License-Identifier: MIT
"""The report's figures and tables as files of their own, for a paper."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from leakbench.formats.csv_text import csv_text
from leakbench.report import paper, sections, wording
from leakbench.report.figures import overview as figures
from leakbench.report.figures.canvas import export
from leakbench.report.overview import Overview, overview
from leakbench.report.tables import tables
from leakbench.results.summary import Summary
from leakbench.storage import write_atomic


def write(summary: Summary, trials: sections.Tables, folder: Path) -> None:
    summary = wording.with_variants_named(summary)
    whole = overview(summary)
    for name, table in tables(summary, whole).items():
        write_atomic(folder / "tables" / f"{name}.csv", csv_text(table))
    for name, text in paper.tables(summary, whole).items():
        write_atomic(folder / "tables" / f"{name}.tex", text)
    for name, figure in _figures(summary, whole, trials):
        write_atomic(folder / "figures" / f"{name}.svg", export(figure, "svg"))
        write_atomic(folder / "figures" / f"{name}.pdf", export(figure, "pdf"))


def _figures(
    summary: Summary, whole: Overview, trials: sections.Tables
) -> Iterator[tuple[str, Figure]]:
    if whole.lines:
        yield "matrix", figures.matrix(whole)
    if whole.tradeoffs:
        yield "leakage-against-cost", figures.tradeoff(whole)
    for attack in sections.attacks(summary, trials):
        for panel in attack.panels:
            name = wording.anchor(attack.machine, attack.title, panel.row.defense)
            for number, plot in enumerate(panel.figures, 1):
                yield f"{name}-{number}", plot.figure
    for workload in sections.workloads(summary):
        name = wording.anchor(workload.machine, workload.workload, workload.evidence, "cost")
        for number, plot in enumerate((p for part in workload.parts for p in part.plots), 1):
            yield f"{name}-{number}", plot.figure
