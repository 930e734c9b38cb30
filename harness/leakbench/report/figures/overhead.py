# SPDX-License-Identifier: MIT
"""What a defense costs: ratios with their intervals, curves against a param, and box plots."""

import math
import re
from statistics import geometric_mean, quantiles
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

from leakbench.report import wording
from leakbench.report.costs import Sweep
from leakbench.report.figures.canvas import (
    COLOURS,
    GREY,
    INK,
    MARKERS,
    add_legend,
    fitted,
    frame,
    plain_labels,
    scale,
    styled,
)
from leakbench.report.groups import grouped
from leakbench.report.spreads import NOISE_FLOOR, Spread
from leakbench.results.summary import OverheadRow

_RATIO_LABEL = "cost ratio (above 1 is worse)"
_FLOOR_LOOK = {"color": GREY, "marker": "d", "markerfacecolor": "white"}


@styled()
def ratios(title: str, rows: list[OverheadRow], source: str) -> Figure:
    """A line for each metric, and on it a mark for each defense and for the noise floor."""
    metrics = list(grouped(rows, wording.metric))
    series = _series(rows)
    labels = [fitted(name, 30) for name in metrics]
    height = max(0.7, len(metrics) * (0.12 + 0.08 * len(series)))
    left = 0.3 + 0.062 * max(map(len, labels))
    figure, axes = frame(title, source, height, legend=len(series), left=left)
    entries = []
    for index, (name, look, part) in enumerate(series):
        offset = 0.7 * ((index + 0.5) / len(series) - 0.5)
        places = [metrics.index(wording.metric(row)) + offset for row in part]
        lows, highs = _bounds(part)
        axes.hlines(places, lows, highs, color=look["color"], linewidth=1.3)
        (marks,) = axes.plot(_floats([r.ratio for r in part]), places, ls="", ms=4.5, **look)
        entries.append((marks, name))
    add_legend(figure, entries)
    axes.axvline(1, color=INK, linewidth=0.8, zorder=1)
    for line in range(0, len(metrics), 2):
        axes.axhspan(line - 0.5, line + 0.5, color="#f4f6f8", linewidth=0, zorder=0)
    axes.set_yticks(range(len(metrics)), labels)
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(metrics) - 0.5, -0.5)
    axes.set_xlabel(_RATIO_LABEL)
    axes.grid(axis="x")
    scale(axes, axes.xaxis, _extent(rows))
    return figure


@styled()
def ratio_curve(sweep: Sweep, source: str) -> Figure:
    series = _series(sweep.rows)
    figure, axes = _curve_frame(sweep, source, len(series))
    entries = []
    for name, look, part in series:
        places = _places(sweep, part)
        axes.vlines(places, *_bounds(part), color=look["color"], linewidth=1)
        (line,) = axes.plot(places, _floats([r.ratio for r in part]), lw=1, ms=3.5, **look)
        entries.append((line, name))
    add_legend(figure, entries)
    axes.axhline(1, color=INK, linewidth=0.8, zorder=1)
    axes.set_ylabel("cost ratio")
    scale(axes, axes.yaxis, _extent(sweep.rows))
    return figure


@styled()
def mean_curve(sweep: Sweep, source: str) -> Figure:
    curves: list[tuple[str, dict[str, Any], list[OverheadRow], list[float]]] = []
    known = [row for row in sweep.rows if row.baseline_mean is not None]
    for name, part in grouped(known, lambda row: row.baseline).items():
        once = list({row.params[sweep.param]: row for row in part}.values())
        look = {"color": INK, "marker": MARKERS[-1 - len(curves) % len(MARKERS)], "ls": "--"}
        means = _floats([row.baseline_mean for row in once])
        curves.append((f"baseline ({name})", look, once, means))
    for name, look, part in _series([row for row in sweep.rows if not row.control]):
        curves.append((name, look, part, _floats([row.defense_mean for row in part])))

    figure, axes = _curve_frame(sweep, source, len(curves))
    entries = [
        (axes.plot(_places(sweep, part), means, lw=1, ms=3.5, **look)[0], name)
        for name, look, part, means in curves
    ]
    add_legend(figure, entries)
    unit = next((row.unit for row in sweep.rows if row.unit), None)
    axes.set_ylabel(f"mean ({fitted(unit, 16)})" if unit else "mean")
    scale(axes, axes.yaxis, [mean for *_, means in curves for mean in means])
    return figure


@styled()
def box_plot(title: str, spread: Spread, source: str) -> Figure:
    figure, axes = frame(title, source, 2.2, left=0.8)
    for place, (label, costs) in enumerate(spread.boxes.items()):
        colour = GREY if label == NOISE_FLOOR else COLOURS[0]
        low, _, high = quantiles(costs, method="inclusive")
        ends = min(costs), max(costs)
        axes.vlines([place] * 2, (ends[0], high), (low, ends[1]), color=colour, linewidth=1)
        axes.hlines(ends, place - 0.12, place + 0.12, color=colour, linewidth=1)
        axes.bar(place, high - low, 0.5, low, color=(colour, 0.15), edgecolor=colour)
        axes.hlines(geometric_mean(costs), place - 0.25, place + 0.25, color=COLOURS[1])
        axes.plot([place] * len(costs), costs, "o", ms=2.5, color=colour)
    axes.use_sticky_edges = False  # or a box's lower edge would end the axis
    axes.axhline(1, color=INK, linewidth=0.8, zorder=0.9)
    labels = [fitted(label, 11).replace(" ", "\n") for label in spread.boxes]
    axes.set_xticks(range(len(labels)), labels)
    axes.set_xlabel(fitted(spread.param, 40), labelpad=0)
    axes.set_ylabel("cost ratio")
    axes.grid(axis="y")
    scale(axes, axes.yaxis, [1, *(ratio for costs in spread.boxes.values() for ratio in costs)])
    return figure


def _curve_frame(sweep: Sweep, source: str, series: int) -> tuple[Figure, Axes]:
    figure, axes = frame(sweep.title, source, 1.6, legend=series, left=0.72, right=0.25)
    places = sorted(set(_places(sweep, sweep.rows)))
    if places[0] > 0 and places[-1] >= 8 * places[0]:
        axes.set_xscale("log")
        # Sizes mostly double, so label the powers of two that were run if there are enough.
        doubling = [place for place in places if math.log2(place).is_integer()]
        ticks = doubling if len(doubling) >= 3 else places
        axes.xaxis.set_major_locator(FixedLocator(ticks[:: -(-len(ticks) // 6)]))
        plain_labels(axes.xaxis)
    axes.set_xlabel(fitted(sweep.param, 40))
    axes.grid(axis="y")
    return figure, axes


def _series(rows: list[OverheadRow]) -> list[tuple[str, dict[str, Any], list[OverheadRow]]]:
    """The name, look and rows of each defense, then of each noise floor."""
    several = len({row.baseline for row in rows}) > 1

    def name(row: OverheadRow) -> str:
        what = "noise floor" if row.control else row.defense
        return f"{what} against {row.baseline}" if several else what

    ordered = sorted(rows, key=lambda row: (row.control, _numbers_padded(name(row))))
    series: list[tuple[str, dict[str, Any], list[OverheadRow]]] = []
    for index, (label, part) in enumerate(grouped(ordered, name).items()):
        look = {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}
        series.append((label, _FLOOR_LOOK if part[0].control else look, part))
    return series


def _numbers_padded(name: str) -> str:
    """So that ways-4 sorts before ways-10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name)


def _places(sweep: Sweep, rows: list[OverheadRow]) -> list[float]:
    return [float(row.params[sweep.param]) for row in rows]


def _bounds(rows: list[OverheadRow]) -> tuple[list[float], list[float]]:
    return _floats([row.ci_low for row in rows]), _floats([row.ci_high for row in rows])


def _extent(rows: list[OverheadRow]) -> list[float]:
    return [1, *_floats([end for row in rows for end in (row.ci_low, row.ratio, row.ci_high)])]


def _floats(values: list[float | None]) -> list[float]:
    """NaN leaves a gap in a curve, where a missing point would be bridged."""
    return [math.nan if value is None else value for value in values]
