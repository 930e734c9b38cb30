# SPDX-License-Identifier: MIT
"""All defenses at once: the matrix for a paper, and leakage against cost."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from leakbench.report import wording
from leakbench.report.figures.canvas import COLOURS, GREY, INK, fitted, scale, styled
from leakbench.report.overview import Line, Overview, State

_FILLS = {"leak": "#f6d5d2", "disarmed": "#fde9b8", "partial": "#e4e8ee"}
_CLAIMED = {
    "leak": ("#b3261e", "white"),
    "inconclusive": (_FILLS["disarmed"], INK),
    "disarmed": (_FILLS["disarmed"], INK),
    "partial": ("#e0f4ed", INK),
    "no-leak": ("#0a6b53", "white"),
}
_BARS: dict[State, dict[str, Any]] = {
    "no-leak": {"facecolor": "#0a5a46"},
    "partial": {"facecolor": _FILLS["partial"], "hatch": "...."},
    "disarmed": {"facecolor": _FILLS["disarmed"], "hatch": "////"},
    "leak": {"facecolor": _FILLS["leak"]},
}
_DOTS: dict[str, dict[str, Any]] = {
    "measured": {"marker": "o", "color": COLOURS[0]},
    "modelled": {"marker": "D", "color": COLOURS[1], "markerfacecolor": "none"},
}
_NAMES, _COST, _COLUMN, _ROW = 2.15, 1.3, 0.66, 0.36  # inches
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center"}
_KEY = "Coloured: what the defense claims to stop. *: it leaks outside that claim."


@styled()
def matrix(overview: Overview) -> Figure:
    lines = overview.main
    width = _NAMES + _COST + _COLUMN * len(overview.attacks)
    figure = Figure(figsize=(width, _ROW * (len(lines) + 2.5)))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(len(lines) + 0.2, -2.3))
    axes.set_axis_off()
    middles = {
        attack: _NAMES + _COST + _COLUMN * (index + 0.5)
        for index, attack in enumerate(overview.attacks)
    }
    axes.text(_NAMES, -1.1, "median cost", weight="bold", size=7, va="center")
    axes.text(0.05, -1.3, _error_note(overview, lines), size=5.5, va="center")
    axes.text(0.05, len(lines) - 0.15, _KEY, size=6, va="center")
    for channel, its in overview.channels.items():
        ends = [middles[its[0]] - 0.46 * _COLUMN, middles[its[-1]] + 0.46 * _COLUMN]
        axes.plot(ends, [-1.7, -1.7], color=INK, linewidth=0.6)
        axes.text(sum(ends) / 2, -2, channel, size=7, **_CENTRED)
    for attack, middle in middles.items():
        axes.text(middle, -1.1, _broken(attack, "-", 9), weight="bold", size=7, **_CENTRED)
    for place, line in enumerate(lines):
        axes.axhline(place - 0.5, color="#d8dce2", linewidth=0.6)
        axes.text(0.05, place, _label(line), size=7.5, va="center")
        if cost := line.typical:
            said = f"{wording.overhead(cost)}, {cost.evidence}\n{fitted(line.typical_on, 26)}"
            axes.text(_NAMES, place, said, size=6.5, va="center")
        for attack in line.cells:
            _cell(axes, middles[attack], place, line, attack)
    return figure


def _cell(axes: Axes, middle: float, place: int, line: Line, attack: str) -> None:
    cell = line.cells[attack].shown
    if not cell.evidence:
        word = wording.ABSENT if cell.state == "unsupported" else cell.state
        axes.text(middle, place, word, size=6, color=GREY, **_CENTRED)
        return
    look: dict[str, Any] = {"color": GREY, **_CENTRED}
    if claimed := line.stands_out(attack):
        fill, look["color"] = _CLAIMED[cell.state]
        corner = (middle - _COLUMN / 2 + 0.015, place - 0.46)
        axes.add_patch(Rectangle(corner, _COLUMN - 0.03, 0.92, fc=fill))
    word = cell.state + "*" * line.cells[attack].leaks_outside_claim
    axes.text(middle, place - 0.15, word, size=6.3, weight="bold" if claimed else "normal", **look)
    evidence = "both kinds" if "," in cell.evidence else cell.evidence
    axes.text(middle, place + 0.24, evidence, size=5.5, **look)


@styled()
def tradeoff(overview: Overview) -> Figure:
    lines = sorted(
        overview.tradeoffs, key=lambda its: (-its.count("no-leak"), -its.count("partial"))
    )
    height = 1.15 + 0.3 * len(lines)
    figure = Figure(figsize=(8, height))
    margins = {"left": 0.31, "right": 0.98, "bottom": 0.45 / height, "top": 1 - 0.7 / height}
    attacks, costs = figure.subplots(1, 2, sharey=True, gridspec_kw=margins | {"wspace": 0.08})
    _attacks(attacks, lines)
    _costs(costs, lines)
    attacks.set_yticks(range(len(lines)), map(_label, lines))
    attacks.set_ylim(len(lines) - 0.5, -0.5)
    figure.text(0.01, 1 - 0.08 / height, _error_note(overview, lines), size=6, va="top")
    return figure


def _error_note(overview: Overview, lines: list[Line]) -> str:
    error = overview.error(lines)
    return textwrap.fill(f"Modelled costs: {error}", 48, max_lines=4) if error else ""


def _attacks(axes: Axes, lines: list[Line]) -> None:
    starts = [0] * len(lines)
    for state, look in _BARS.items():
        counts = [line.count(state) for line in lines]
        axes.barh(range(len(lines)), counts, 0.6, starts, edgecolor=INK, linewidth=0.5, **look)
        starts = [start + count for start, count in zip(starts, counts, strict=True)]
    cells = (cell for line in lines for cell in line.cells.values() if cell.state in _BARS)
    kinds = sorted({row.evidence for cell in cells for row in cell.deciding})
    axes.set_xlabel(f"attacks ({' and '.join(kinds)})")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    keys = [Patch(edgecolor=INK, lw=0.5, label=state, **look) for state, look in _BARS.items()]
    axes.legend(handles=keys, ncols=2, loc="lower left", bbox_to_anchor=(0, 1), columnspacing=1)


def _costs(axes: Axes, lines: list[Line]) -> None:
    for place, line in enumerate(lines):
        for evidence, ratios in line.ratios.items():
            axes.plot(ratios, [place] * len(ratios), lw=0.6, ms=4, **_DOTS[evidence])
    axes.axvline(1, color=INK, linewidth=0.8, zorder=1)
    axes.set_xlabel("cost ratio of each workload")
    axes.tick_params(axis="y", length=0)
    axes.grid()
    scale(
        axes, axes.xaxis, [1, *(r for line in lines for its in line.ratios.values() for r in its)]
    )
    kinds = sorted({evidence for line in lines for evidence in line.ratios})
    keys = [Line2D([], [], lw=0, ms=4, label=kind, **_DOTS[kind]) for kind in kinds]
    axes.legend(handles=keys, ncols=2, loc="lower left", bbox_to_anchor=(0, 1))


def _label(line: Line) -> str:
    return _broken(wording.stack(line.defense), "+", 34)


def _broken(name: str, joint: str, width: int) -> str:
    """On two lines if it is too long for one, parted at the `joint` nearest its middle."""
    joints = [index + 1 for index, char in enumerate(name) if char == joint]
    if len(name) <= width or not joints:
        return fitted(name, width + 3)
    at = min(joints, key=lambda index: abs(index - len(name) / 2))
    return f"{fitted(name[:at], width + 4)}\n{fitted(name[at:].strip(), width + 4)}"
