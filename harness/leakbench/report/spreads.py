# SPDX-License-Identifier: MIT
"""A suite's costs under the variants of a defense that are named NAME-NUMBER."""

import re
from dataclasses import dataclass

from leakbench.report import wording
from leakbench.report.groups import grouped
from leakbench.results.summary import GEOMEAN, OverheadRow

MIN_METRICS = 4  # fewer have no quartiles to speak of
MIN_VARIANTS = 2
NOISE_FLOOR = "noise floor"

_NUMBERED = re.compile(r"(?P<defense>.+):(?P<param>[^+]+)-(?P<value>[0-9]+)")


@dataclass(frozen=True)
class Spread:
    defense: str
    param: str
    baseline: str
    metrics: list[str]  # those with a ratio in every box, so that the boxes compare
    left_out: list[str]
    # By label, a ratio for each metric: the noise floor, the plain defense, then rising variants.
    boxes: dict[str, list[float]]
    rows: list[OverheadRow]  # of the variants and the noise floor


def split(rows: list[OverheadRow]) -> tuple[list[OverheadRow], list[Spread]]:
    """Take the variants that make a spread out of one workload's single metrics."""
    numbered = [(row, name) for row in rows if (name := _NUMBERED.fullmatch(row.defense))]
    families = grouped(numbered, lambda it: (it[1]["defense"], it[1]["param"], it[0].baseline))
    spreads = []
    for (defense, param, baseline), family in families.items():
        variants: dict[str, list[OverheadRow]] = {}
        for row, name in sorted(family, key=lambda it: int(it[1]["value"])):
            variants.setdefault(name["value"], []).append(row)
        peers = [row for row in rows if row.baseline == baseline]
        if spread := _spread(defense, param, variants, peers):
            spreads.append(spread)
    taken = {id(row) for spread in spreads for row in spread.rows if not row.control}
    return [row for row in rows if id(row) not in taken], spreads


def _spread(
    defense: str, param: str, variants: dict[str, list[OverheadRow]], peers: list[OverheadRow]
) -> Spread | None:
    floor = [row for row in peers if row.control]
    plain = [row for row in peers if row.defense == defense]
    parts = {NOISE_FLOOR: floor, "default": plain, **variants}
    ratios = {label: found for label, part in parts.items() if (found := _ratios(part))}
    rows = [row for part in variants.values() for row in part]
    named = dict.fromkeys(wording.metric(row) for row in rows if row.metric != GEOMEAN)
    metrics = [name for name in named if all(name in found for found in ratios.values())]
    if len(metrics) < MIN_METRICS or len(ratios.keys() & variants.keys()) < MIN_VARIANTS:
        return None
    boxes = {label: [found[name] for name in metrics] for label, found in ratios.items()}
    left_out = [name for name in named if name not in metrics]
    return Spread(defense, param, rows[0].baseline, metrics, left_out, boxes, rows + floor)


def _ratios(rows: list[OverheadRow]) -> dict[str, float]:
    return {wording.metric(row): row.ratio for row in rows if row.ratio is not None}
