# SPDX-License-Identifier: MIT
"""The report as one HTML file that needs no network and no script."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from leakbench.report import area, findings, sections, trials, victims, wording
from leakbench.report.figures.canvas import export
from leakbench.report.opening import opening
from leakbench.report.overview import overview
from leakbench.results.summary import UNDEFENDED, Summary


def render(summary: Summary, tables: sections.Tables) -> str:
    """The page. `tables` gives a row's trials in time order, or None if they are not stored."""
    summary = wording.with_variants_named(summary)
    environment = Environment(
        loader=PackageLoader("leakbench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        summary=summary,
        wording=wording,
        anchor=wording.anchor,
        data_url=_data_url,
        by_function=victims.by_function,
        UNDEFENDED=UNDEFENDED,
        MAX_CURVES=trials.MAX_CURVES,
    )
    environment.tests["panelled"] = sections.has_panel
    whole = overview(summary)
    return environment.get_template("page.html").render(
        victims=victims.asked_about(summary),
        opening=opening(summary, whole),
        overview=whole,
        swapped=[row for row in summary.leakage if row.changes_tried],
        tradeoff=sections.tradeoff(whole),
        attacks=sections.attacks(summary, tables),
        workloads=sections.workloads(summary),
        area=area.tables(summary.area),
        findings=findings.tables(summary),
    )


def _data_url(figure: Figure) -> str:
    # As an image, not inline: each SVG keeps its ids to itself, and a reader can save it.
    return "data:image/svg+xml;base64," + base64.b64encode(export(figure, "svg")).decode()
