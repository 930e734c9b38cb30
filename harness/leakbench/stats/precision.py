# SPDX-License-Identifier: MIT
"""How many runs an interval of a given width takes."""

import math

from scipy import special

from leakbench.stats.size import CONFIDENCE

_ASSURANCE = 0.8  # a pilot's spread is itself uncertain, so we plan for a larger one


def runs_needed(pilot_runs: int, log_error: float, df: float, reach: float) -> int:
    """Stein's second stage, for an interval that reaches so far to each side of a logarithm."""
    variance = log_error**2 * pilot_runs * df / float(special.chdtri(df, _ASSURANCE))
    quantile = (1 + CONFIDENCE) / 2
    runs = max(pilot_runs + 1, math.ceil(variance * (special.ndtri(quantile) / reach) ** 2))
    while special.stdtrit(df * runs / pilot_runs, quantile) ** 2 * variance > runs * reach**2:
        runs += 1
    return runs
