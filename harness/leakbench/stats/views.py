# SPDX-License-Identifier: MIT
"""The ways of looking at the observations, and their bins.

Nothing here sees the secret, so the tests stay valid whatever these functions do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from leakbench.stats.size import CUTS
from leakbench.stats.trials import Codes, Floats, Trials

_DRIFT_WINDOW = 31  # trials: follows fast drift, and adds only about 5% to the noise variance


@dataclass(frozen=True)
class View:
    channel: int | None  # None is the mean over channels
    detrended: bool = False
    late: bool = False  # each secret is paired with the next trial's observation
    paired: bool = False  # whether a trial lies above or below the mean of its block

    def describe(self, trials: Trials) -> str:
        if self.channel is None:
            words = "the mean over channels"
        elif len(trials.channels) == 1:
            words = "the observation"
        else:
            words = f"channel {trials.channels[self.channel]}"
        if self.paired:
            return f"{words} against the others of its block"
        if self.detrended:
            words += " less its running median"
        return words + (" against the previous trial's secret" if self.late else "")


def all_views(trials: Trials, block: Codes | None = None) -> Iterator[tuple[View, Codes]]:
    """Every view with its bin for each trial, the plainest view of a channel first."""
    count = len(trials.channels)
    for channel in [*range(count), *([None] if count > 1 else [])]:
        values = _series(trials, channel)
        for detrended in (False, True):
            bins = quantile_bins(_detrend(values) if detrended else values, CUTS)
            yield View(channel, detrended), bins
            yield View(channel, detrended, late=True), _next_trial(bins)
        if block is not None and block.any():
            yield View(channel, paired=True), _side_in_block(values, block)


def rebin(trials: Trials, view: View, cuts: Sequence[float]) -> Codes:
    """One view again, cut at other quantiles."""
    values = _series(trials, view.channel)
    bins = quantile_bins(_detrend(values) if view.detrended else values, cuts)
    return _next_trial(bins) if view.late else bins


def quantile_bins(values: Floats, cuts: Sequence[float]) -> Codes:
    """Bin numbers from 0, none of them empty.

    Each cut moves to the nearest step between distinct values, so a coarse timer's usual reading
    is parted from the rare ones on both sides of it.
    """
    ordered = np.sort(values)
    steps = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    if len(steps) > len(cuts):
        targets = np.asarray(cuts) * len(values)
        after = np.searchsorted(steps, targets).clip(1, len(steps) - 1)
        below, above = steps[after - 1], steps[after]
        steps = np.unique(np.where(targets - below <= above - targets, below, above))
    bins = np.zeros(len(values), dtype=np.int16)
    for edge in ordered[steps]:  # with so few edges this beats a binary search
        bins += values >= edge
    return bins


def _series(trials: Trials, channel: int | None) -> Floats:
    if channel is not None:
        return np.ascontiguousarray(trials.observations[:, channel])
    # Clipped, or one interrupt in any channel would drown a small shift in all of them.
    mean = np.zeros(len(trials))
    edge = len(trials) // 50
    for column in trials.observations.T:
        ordered = np.sort(column)
        mean += column.clip(ordered[edge], ordered[-1 - edge]) / len(trials.channels)
    return mean


def _detrend(values: Floats) -> Floats:
    window = min(_DRIFT_WINDOW, (len(values) - 1) | 1)
    trend: Floats = median_filter(values, size=window, mode="reflect")
    # Rounded, so that equal differences stay tied whatever unit the values were written in.
    return (values - trend).astype(np.float32).astype(np.float64)


def _side_in_block(values: Floats, block: Codes) -> Codes:
    """Blocks may differ by far more than a leak, and then no common bins part their trials."""
    means = (np.bincount(block, values) / np.bincount(block))[block]
    sides = np.sign(values - means) * ~np.isclose(values, means, rtol=1e-15, atol=0)
    return quantile_bins(sides, CUTS)


def _next_trial(bins: Codes) -> Codes:
    # Moving the observations rather than the secrets keeps every block whole, and with it the
    # randomisation that the tests rest on. The last secret gets the first observation.
    return np.roll(bins, -1)
