# SPDX-License-Identifier: MIT
"""The evidence for each attack and workload: its rows, with the figures that go with them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from leakbench.report import costs, spreads, trials, wording
from leakbench.report.figures import charts, leakage, overhead, overview
from leakbench.report.groups import grouped
from leakbench.report.overview import Overview
from leakbench.results.chart import Bars
from leakbench.results.summary import UNDEFENDED, LeakageRow, OverheadRow, Provenance, Summary

Tables = Callable[[LeakageRow], pd.DataFrame | None]


@dataclass(frozen=True)
class Plot:
    figure: Figure
    description: str  # for a reader who cannot see it
    caption: str = ""


@dataclass(frozen=True)
class Panel:
    row: LeakageRow
    plots: list[Plot]  # of its trials
    keys: Plot | None
    charts: list[Plot]  # that the attacker described

    @property
    def figures(self) -> list[Plot]:
        return [*self.charts, *self.plots, *filter(None, [self.keys])]


@dataclass(frozen=True)
class AttackSection:
    title: str
    attack: str
    machine: str
    panels: list[Panel]  # the undefended control first


@dataclass(frozen=True)
class CostPart:
    title: str  # empty for the metrics that belong to no sweep
    plots: list[Plot]
    lines: list[costs.CostLine]


@dataclass(frozen=True)
class WorkloadSection:
    workload: str
    machine: str
    evidence: str
    parts: list[CostPart]


def tradeoff(whole: Overview) -> Plot | None:
    if len(whole.tradeoffs) < 2:
        return None
    return Plot(
        overview.tradeoff(whole),
        "For each defense, the attacks that it stops beside its measured and modelled costs",
        "Each defense has its own threat model and workloads, so this is no ranking.",
    )


def has_panel(row: LeakageRow) -> bool:
    """What could not run has no evidence beyond its reason."""
    return row.failed or row.verdict != "unsupported"


def attacks(summary: Summary, tables: Tables) -> Iterator[AttackSection]:
    """One at a time, since a full run's figures would not fit in memory together."""
    groups = grouped(
        filter(has_panel, summary.leakage),
        lambda row: (row.machine, wording.with_params(row.attack, row.params)),
    )
    for (machine, title), rows in groups.items():
        panels = _panels(rows, tables, summary.provenance)
        yield AttackSection(title, rows[0].attack, machine, panels)


def _panels(rows: list[LeakageRow], tables: Tables, provenance: Provenance) -> list[Panel]:
    rows = sorted(rows, key=lambda row: row.defense != UNDEFENDED)
    digests: dict[int, trials.Digest] = {}
    control = None
    for index, row in enumerate(rows):
        table = None if row.events else tables(row)
        if table is not None and not table.empty:
            # A leak is shown where it is; its absence is shown where the control's leak was.
            digests[index] = trials.digest(row, table, None if row.verdict == "leak" else control)
            control = control or digests[index]
        del table  # hundreds of megabytes, perhaps: hold one at a time
    panels = [
        Panel(row, [], _key_plot(row, provenance), _chart_plots(row, rows, provenance))
        for row in rows
    ]
    if not digests:
        return panels
    thresholds = [value for value in map(trials.threshold, rows) if value is not None]
    scales = trials.scales(list(digests.values()), thresholds)
    for index, digest in digests.items():
        panels[index].plots.extend(_trial_plots(rows[index], digest, scales, provenance))
    return panels


def _chart_plots(row: LeakageRow, peers: list[LeakageRow], provenance: Provenance) -> list[Plot]:
    source, title = _source(row, provenance), leakage.title(row)
    plots = []
    for name, chart in row.charts.items():
        if isinstance(chart, Bars):
            alike = (peer.charts.get(name) for peer in peers)
            peak = max(max(each.values) for each in alike if isinstance(each, Bars))
            figure = charts.bars(chart, peak, title, source)
        else:
            figure = charts.raster(chart, title, source)
        about = f"Chart of {chart.y} against {chart.x}: {title}; {source}"
        plots.append(Plot(figure, about, chart.caption))
    return plots


def _key_plot(row: LeakageRow, provenance: Provenance) -> Plot | None:
    if not (row.recoverable and row.recovered_by_key):
        return None
    source = _source(row, provenance)
    about = f"{row.attack}, {wording.defense(row.defense)}; {source}"
    return Plot(
        leakage.key_histogram(row, row.recoverable, source),
        f"Histogram of bits recovered from each key: {about}",
        "Every key is fresh and random. The dashed line is the binomial distribution of an "
        "attacker who tosses a coin for each bit.",
    )


def _trial_plots(
    row: LeakageRow, digest: trials.Digest, scales: trials.Scales, provenance: Provenance
) -> list[Plot]:
    source = _source(row, provenance)
    about = f"{row.attack}, {wording.defense(row.defense)}; {source}"
    histogram = leakage.histogram(row, digest, scales, source)
    plots = [Plot(histogram, f"Histogram of observations by secret class: {about}")]
    if digest.map:
        plots.append(
            Plot(
                leakage.heat_map(row, digest.map, scales, source),
                f"Heat map of channels against trials: {about}",
                f"One row for each of {len(digest.map.channels)} channels, less its median. A "
                f"column is the mean of about {digest.map.trials_per_column:,.0f} trials, "
                "with outliers clipped.",
            )
        )
    return plots


def workloads(summary: Summary) -> list[WorkloadSection]:
    groups = grouped(summary.overhead, lambda row: (row.machine, row.workload, row.evidence))
    return [
        WorkloadSection(workload, machine, evidence, _parts(rows, summary.provenance))
        for (machine, workload, evidence), rows in groups.items()
    ]


def _parts(rows: list[OverheadRow], provenance: Provenance) -> list[CostPart]:
    workload, source = rows[0].workload, _source(rows[0], provenance)
    if error := wording.brief_errors(rows, provenance):
        source += f"; {error}"
    singles, sweeps = costs.split(rows)
    singles, families = spreads.split(singles)
    parts = []
    if singles:
        plots = []
        if drawn := [row for row in singles if row.ratio is not None]:
            figure = overhead.ratios(workload, drawn, source)
            plots.append(Plot(figure, f"Cost ratios with 95% intervals: {workload}; {source}"))
        parts.append(CostPart("", plots, costs.lines(singles)))
    parts += [_spread_part(workload, spread, source) for spread in families]
    for sweep in sweeps:
        about = f"against {sweep.param}: {sweep.title}; {source}"
        plots = []
        if any(row.baseline_mean is not None for row in sweep.rows):
            plots.append(Plot(overhead.mean_curve(sweep, source), f"Means {about}"))
        if any(row.ratio is not None for row in sweep.rows):
            plots.append(Plot(overhead.ratio_curve(sweep, source), f"Cost ratios {about}"))
        parts.append(CostPart(f"{sweep.title}, by {sweep.param}", plots, costs.lines(sweep.rows)))
    return parts


def _spread_part(workload: str, spread: spreads.Spread, source: str) -> CostPart:
    title = f"{spread.defense}, by {spread.param}"
    title += f", against {spread.baseline}" if spread.baseline != UNDEFENDED else ""
    caption = (
        f"A dot for each of {len(spread.metrics)} metrics. A box spans their quartiles, its "
        "whiskers their range, and its band is their geometric mean. The table has the intervals."
    )
    if spread.left_out:
        caption += f" Left out, for want of a ratio in every box: {', '.join(spread.left_out)}."
    plot = Plot(
        overhead.box_plot(f"{workload}: {title}", spread, source),
        f"Box plot of cost ratios: {workload}, {title}; {source}",
        caption,
    )
    return CostPart(title, [plot], costs.lines(spread.rows))


def _source(row: LeakageRow | OverheadRow, provenance: Provenance) -> str:
    return f"{row.machine}: {wording.evidence(row.evidence, row.machine, provenance)}"
