# SPDX-License-Identifier: MIT
"""What an attacker saw: histograms by secret class, the map of all channels, and keys recovered."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from leakbench.report import trials, wording
from leakbench.report.figures.canvas import COLOURS, INK, add_legend, fitted, frame, styled
from leakbench.results.summary import LeakageRow

_DASHES = ("-", "--", "-.", ":")
_MAX_TICKS = 8


@styled()
def histogram(row: LeakageRow, digest: trials.Digest, scales: trials.Scales, source: str) -> Figure:
    threshold = trials.threshold(row)
    figure, axes = frame(title(row), source, 1.5, legend=len(digest.samples))
    entries: list[tuple[Any, str]] = []
    for index, (name, values) in enumerate(digest.samples):
        patch = axes.stairs(
            trials.shares(values, scales.edges),
            scales.edges,
            fill=True,
            facecolor=to_rgba(COLOURS[index], 0.1 if index else 0.35),
            edgecolor=COLOURS[index],
            linestyle=_DASHES[index],
            linewidth=1.3,
        )
        entries.append((patch, name))
    add_legend(figure, entries)

    low, high = scales.edges[0], scales.edges[-1]
    if threshold is not None and low <= threshold <= high:
        axes.axvline(threshold, color=INK, linestyle=":", linewidth=1)
        on_left = threshold > (low + high) / 2
        axes.annotate(
            f"threshold {wording.number(threshold)}",
            (threshold, scales.peak * 1.17),
            xytext=(-3 if on_left else 3, 0),
            textcoords="offset points",
            ha="right" if on_left else "left",
            va="top",
            size=8,
        )
    where = f" in {fitted(digest.channel, 20)}" if digest.map else ""
    axes.set(xlim=(low, high), ylim=(0, scales.peak * 1.18), ylabel="% of the class's trials")
    axes.set_xlabel(f"observation{where}" + (f" ({fitted(row.unit, 20)})" if row.unit else ""))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    return figure


@styled()
def heat_map(
    row: LeakageRow, grid: trials.ChannelMap, scales: trials.Scales, source: str
) -> Figure:
    figure, axes = frame(title(row), source, 2.0, right=0.85)
    channels, columns = grid.cells.shape
    image = axes.imshow(
        grid.cells,
        cmap="viridis",  # its lightness is monotonic, so it prints in grey
        vmin=scales.map_range[0],
        vmax=scales.map_range[1],
        origin="lower",
        aspect="auto",
        interpolation="none",  # one pixel a cell, whatever the output's resolution
        extent=(0, columns, -0.5, channels - 0.5),
    )
    every = -(-len(grid.classes) // _MAX_TICKS)
    centres = [(start + end) / 2 for start, end in pairwise(grid.edges)][::every]
    names = [fitted(name, 50 // len(centres)) for name in grid.classes[::every]]
    axes.set_xticks(centres, names)
    if every == 1:
        axes.vlines(grid.edges[1:-1], -0.5, channels - 0.5, color="white", linewidth=1)
    shown = range(0, channels, -(-channels // _MAX_TICKS))
    axes.set_yticks(shown, [fitted(grid.channels[index], 8) for index in shown])
    axes.set_xlabel("trials, grouped by secret class")

    box = axes.get_position()
    bar = figure.colorbar(
        image, cax=figure.add_axes((box.x1 + 0.02, box.y0, 0.025, box.height)), ticks=MaxNLocator(4)
    )
    bar.set_label(f"{fitted(row.unit or 'observation', 14)} above median", size=8)
    return figure


@styled()
def key_histogram(row: LeakageRow, bits: int, source: str) -> Figure:
    figure, axes = frame(title(row), source, 1.5, legend=2)
    shares, by_chance = trials.key_shares(row.recovered_by_key, bits), trials.guessing_shares(bits)
    edges = np.arange(bits + 2) - 0.5
    found = axes.stairs(
        shares, edges, fill=True, facecolor=to_rgba(COLOURS[0], 0.35), edgecolor=COLOURS[0]
    )
    found.set_linewidth(1.3)
    (guessing,) = axes.plot(edges[:-1] + 0.5, by_chance, color=COLOURS[1], linestyle="--")
    add_legend(figure, [(found, f"{len(row.recovered_by_key):,} keys"), (guessing, "guessing")])
    axes.set(xlim=(-1, bits + 1), xlabel=f"bits right, of {bits}", ylabel="% of the keys")
    axes.set_ylim(bottom=0)
    axes.set_xticks(np.unique(np.linspace(0, bits, _MAX_TICKS + 1).round()))
    return figure


def title(row: LeakageRow) -> str:
    return f"{wording.with_params(row.attack, row.params)}, {wording.defense(row.defense)}"
