# SPDX-License-Identifier: MIT
"""The method's constants, and the number of trials that they call for.

The planner imports this on every start, so it uses only the standard library.
"""

import math
from statistics import NormalDist

ALPHA = 0.001  # a corrected p below this is a leak
BITS_BOUND = 0.01  # `no-leak` needs bits_upper below this
CONFIDENCE = 0.95

# Eighths, then each tail in steps of about three, down to the share of one class in 256. With
# wider steps a rare event is either split by one cut or drowned at the next.
TAIL_CUTS = (1 / 256, 1 / 80, 1 / 25, 24 / 25, 79 / 80, 255 / 256)
CUTS = tuple(sorted((*TAIL_CUTS, *(i / 8 for i in range(1, 8)))))
VIEWS_PER_SERIES = 4  # as it is or less its drift, against this secret or the previous one
# The view inside blocks has so few bins that it never gives the highest bound.
CONTROL_MARGIN = 10  # `no-leak` needs a control that leaks this many times its bits_upper

_MISS_RATE = 0.001  # of leak-free rows that may fail the bound
_MARGIN = 1.1  # G's tail is a little heavier than chi-square's where cells are sparse


def trials_needed(classes: int, channels: int = 1) -> int:
    """Trials, in whole blocks, with which 99.9% of leak-free rows get under `BITS_BOUND`."""
    if classes < 2 or channels < 1:
        raise ValueError("a leakage test needs at least two classes and one channel")
    series = channels + 1 if channels > 1 else 1  # several channels also have a mean
    df = (classes - 1) * len(CUTS)
    # The G of the view with the highest bound, by Wilson and Hilferty's chi-square quantile.
    z = NormalDist().inv_cdf(1 - _MISS_RATE / (series * VIEWS_PER_SERIES))
    g = df * (1 - 2 / (9 * df) + z * math.sqrt(2 / (9 * df))) ** 3
    trials = _MARGIN * noncentrality_bound(g, df) / (2 * math.log(2) * BITS_BOUND)
    return classes * math.ceil(trials / classes)


def noncentrality_bound(g: float, df: int) -> float:
    """Upper bound on the noncentrality of a chi-square, by its normal approximation.

    It errs on the high side, and converges on the exact bound as `g` grows.
    """
    z = NormalDist().inv_cdf(CONFIDENCE)
    # Solves g = df + bound - z * sqrt(2 df + 4 bound).
    spread = 2 * z + math.sqrt(4 * z * z + 4 * g - 2 * df)
    return (spread * spread - 2 * df) / 4
