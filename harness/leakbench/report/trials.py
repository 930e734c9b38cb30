# SPDX-License-Identifier: MIT
"""Tables of trials reduced to what a figure can show. Verdicts never depend on any of this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leakbench.results.summary import LeakageRow

Floats = NDArray[np.float64]

MAX_CURVES = 4  # more classes than this cannot be told apart in one histogram
MAX_BINS = 60
MAP_COLUMNS = 192
_QUANTILE_TRIALS = 4000  # enough to place a 5% quantile


@dataclass(frozen=True)
class ChannelMap:
    cells: Floats  # channel by column; a column is the mean of consecutive trials of one class
    channels: list[str]
    classes: list[str]
    edges: list[int]  # class i has the columns from edges[i] up to edges[i + 1]
    trials_per_column: float


@dataclass(frozen=True)
class Digest:
    channel: str  # where the classes differ most
    secret: int  # the class that stands out there
    samples: list[tuple[str, Floats]]  # observations of that channel, by class name
    map: ChannelMap | None  # only with several channels


@dataclass(frozen=True)
class Scales:
    """Axes that the figures of one attack share, so that they compare by eye."""

    edges: Floats
    peak: float  # the tallest bin, in percent
    map_range: tuple[float, float]


def key_shares(scores: Sequence[float], bits: int) -> Floats:
    """Percent of the keys with 0, 1, 2 ... bits right."""
    return shares(np.array(scores, np.float64), np.linspace(-0.5, bits + 0.5, bits + 2))


def guessing_shares(bits: int) -> Floats:
    """The same for an attacker who tosses a coin for each bit."""
    return np.array([100 * math.comb(bits, right) / 2**bits for right in range(bits + 1)])


def digest(row: LeakageRow, table: pd.DataFrame, control: Digest | None = None) -> Digest:
    """Reduce a table that has trials. With the control's digest, look in the same place."""
    channels = [str(name) for name in table.columns[2:]]
    values = table.iloc[:, 2:].to_numpy()
    secrets = table["secret"].to_numpy()
    members = {int(secret): np.flatnonzero(secrets == secret) for secret in np.unique(secrets)}
    names = {secret: row.classes.get(str(secret), f"secret {secret}") for secret in members}

    columns = max(1, MAP_COLUMNS // len(members))
    parts = [_column_means(values[trials], columns) for trials in members.values()]
    if control and control.channel in channels and control.secret in members:
        channel, chosen = control.channel, control.secret
    else:
        means = np.array([part.mean(axis=0) for part in parts])
        contrast = np.abs(means - np.median(means, axis=0))
        which, where = np.unravel_index(contrast.argmax(), contrast.shape)
        channel, chosen = channels[where], list(members)[which]

    observed = values[:, channels.index(channel)].astype(np.float64)
    if len(members) <= MAX_CURVES:
        samples = [(names[secret], observed[trials]) for secret, trials in members.items()]
    else:
        samples = [
            (f"the other {len(members) - 1} classes", observed[secrets != chosen]),
            (names[chosen], observed[members[chosen]]),
        ]
    if len(channels) == 1:
        return Digest(channel, chosen, samples, None)
    cells = np.concatenate(parts).T
    # The lower median: with two classes, the usual one lies halfway up the signal.
    cells = cells - np.quantile(cells, 0.5, axis=1, keepdims=True, method="lower")
    edges = np.cumsum([0, *map(len, parts)]).tolist()
    classes = [row.classes.get(str(secret), str(secret)) for secret in members]
    heat_map = ChannelMap(cells, channels, classes, edges, len(table) / edges[-1])
    return Digest(channel, chosen, samples, heat_map)


def _column_means(values: Floats, columns: int) -> Floats:
    """Means of consecutive trials. Not medians, which a coarse timer would make all equal."""
    # One interrupt would outweigh hundreds of trials, so clip each channel first.
    low, high = np.quantile(values[:: len(values) // _QUANTILE_TRIALS + 1], [0.05, 0.95], axis=0)
    chunks = np.array_split(values, min(columns, len(values)))
    return np.array([np.clip(chunk, low, high).mean(axis=0) for chunk in chunks])


def threshold(row: LeakageRow) -> float | None:
    """The attacker's calibrated boundary between a hit and a miss, if it gave one."""
    try:
        value = float(row.notes.get("threshold", ""))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def scales(digests: Sequence[Digest], thresholds: Sequence[float]) -> Scales:
    samples = [values for each in digests for _, values in each.samples]
    edges = bin_edges(samples, thresholds)
    maps = [each.map.cells for each in digests if each.map]
    low = min((float(cells.min()) for cells in maps), default=0.0)
    high = max((float(cells.max()) for cells in maps), default=0.0)
    peak = max(float(shares(values, edges).max()) for values in samples)
    return Scales(edges, peak, (low, high if high > low else low + 1))


def bin_edges(samples: Sequence[Floats], thresholds: Sequence[float] = ()) -> Floats:
    """Bins over the bulk of every class, each a whole number of timer steps wide.

    Any other width would hold more steps in some bins than in others, and draw false peaks.
    """
    quantiles = np.array([np.quantile(values, [0.002, 0.05, 0.95, 0.998]) for values in samples])
    far_low, bulk_low = quantiles[:, :2].min(axis=0)
    bulk_high, far_high = quantiles[:, 2:].max(axis=0)
    distinct = np.unique(np.concatenate(samples))
    whole = bool((distinct == np.round(distinct)).all())
    step = float(np.gcd.reduce(np.diff(distinct).astype(np.int64)) or 1) if whole else 0.0

    reach = max((bulk_high - bulk_low) / 2, 2 * step)
    low, high = max(far_low, bulk_low - reach), min(far_high, bulk_high + reach)
    # A threshold from a broken calibration must not squeeze the data into one bin.
    slack = 2 * max(high - low, abs(high))
    near = [value for value in thresholds if low - slack <= value <= high + slack]
    low, high = min([low, *near]), max([high, *near])

    step = step or (high - low) / MAX_BINS or 1.0
    width = step * max(1, math.ceil((high - low) / step / MAX_BINS))
    # Edges fall between timer values, with a spare bin at each end for the outliers.
    start = distinct[0] + step * math.floor((low - distinct[0]) / step) - step / 2 - width
    count = math.floor((high - start) / width) + 2
    edges: Floats = start + width * np.arange(count + 1, dtype=np.float64)
    return edges


def shares(values: Floats, edges: Floats) -> Floats:
    """Percent of the trials in each bin. The end bins take all that lies beyond them."""
    counts, _ = np.histogram(np.clip(values, edges[0], edges[-1]), edges)
    return np.asarray(100 * counts / len(values), dtype=np.float64)
