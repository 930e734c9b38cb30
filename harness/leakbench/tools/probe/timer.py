# SPDX-License-Identifier: MIT
"""The timer's step, from the intervals that it reported."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import mean, median


def step(intervals: Sequence[int]) -> float | None:
    """The spacing of the values that delays of every length gave.

    A counter that is scaled from a slower clock is rounded, so one step may show as up to three
    neighbouring values. A longer run of them means that it counts in ones.
    """
    # The slowest include interrupts, and are too sparse to show a spacing.
    usual = sorted(intervals)[: len(intervals) * 3 // 4]
    runs: list[list[int]] = []
    for value in sorted(set(usual)):
        if runs and value == runs[-1][-1] + 1:
            runs[-1].append(value)
        else:
            runs.append([value])
    if any(len(run) > 3 for run in runs) or (len(runs) == 1 and len(runs[0]) > 1):
        return 1
    if len(runs) < 2:
        return None
    centres = [mean(value for value in usual if value in run) for run in runs]
    return round(median(high - low for low, high in pairwise(centres)), 1)
