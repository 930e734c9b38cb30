# SPDX-License-Identifier: MIT
"""Was the secret chosen at random? If not, drift can pose as a leak."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from leakbench.stats.size import ALPHA
from leakbench.stats.trials import Codes

_SAMPLE = 200_000  # trials: a design shows long before that


def looks_random(secret: Codes) -> bool:
    """False for sorted, grouped, alternating and cyclic orders, and for 1 shuffle in 1,000."""
    counts = np.bincount(secret)
    lags = {lag for lag in (1, 2, 3, 4, len(counts), 2 * len(counts)) if lag < len(secret)}
    p_values = [_early_or_late(secret, counts), *(_repeats(secret, counts, lag) for lag in lags)]
    return min(p_values) * len(p_values) >= ALPHA


def p_value_in_blocks(secret: Codes, block: Codes) -> float:
    """That shuffling each block gives such an order. Sorted, batched and mirrored ones fail."""
    taken = np.flatnonzero(block <= np.searchsorted(np.cumsum(np.bincount(block)), _SAMPLE))
    taken = taken[np.argsort(block[taken], kind="stable")]
    secret, block = secret[taken], block[taken].astype(np.int64)
    classes, sizes = int(secret.max()) + 1, np.bincount(block)
    cells, counts = np.unique(block * classes + secret, return_counts=True)

    def members(blocks: Codes, secrets: Codes) -> Codes:
        wanted = blocks * classes + secrets
        found = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
        return np.where(cells[found] == wanted, counts[found], 0)

    size = sizes[block].astype(np.float64)
    place = (np.arange(len(block)) - (np.cumsum(sizes) - sizes)[block] - (size - 1) / 2) / size
    spread = (size - members(block, secret)) * (size + 1) / (12 * size**2)
    p_values = [classes * _least_likely(np.bincount(secret, place), np.bincount(secret, spread))]
    for lag in {1, 2, 3, 4, classes, 2 * classes, int(sizes[0]), 2 * int(sizes[0])}:
        same = block[lag:] == block[:-lag]
        chance = (members(block[lag:], secret[:-lag]) - same) / (size[lag:] - same)
        excess = np.count_nonzero(secret[lag:] == secret[:-lag]) - chance.sum()
        # Doubled, since in blocks of two one repeat brings another.
        variance = 2 * (chance * (1 - chance)).sum() + abs(excess) / 3
        p_values.append(_least_likely(excess, variance))
    return min(1.0, len(p_values) * min(p_values))


def _least_likely(sums: ArrayLike, variances: ArrayLike) -> float:
    return math.erfc(float((np.abs(sums) / np.sqrt(2 * np.asarray(variances) + 1e-9)).max()))


def implied_blocks(secret: Codes) -> Codes | None:
    """The blocks of a table that was run in them, but saved without its `block` column."""
    rounds = _rounds(secret)
    if rounds is None or len(rounds) < 2 or same_order_in_blocks(secret):
        return None
    if not looks_random(np.unique(rounds[:, 0], return_inverse=True)[1]):
        return None
    return np.arange(len(secret), dtype=np.int32) // int(rounds.shape[1])


def same_order_in_blocks(secret: Codes) -> bool:
    """Whether the classes just take turns, for longer than chance would explain."""
    rounds = _rounds(secret)
    return rounds is not None and len(rounds) > 20 and bool((rounds == rounds[0]).all())


def _rounds(secret: Codes) -> Codes | None:
    """[rounds, classes], if each run of that many trials holds every class."""
    classes = int(secret.max()) + 1
    rounds = secret[: len(secret) // classes * classes].reshape(-1, classes)
    return rounds if (np.sort(rounds, axis=1) == np.arange(classes)).all() else None


def _early_or_late(secret: Codes, counts: Codes) -> float:
    """The Kruskal-Wallis test on the trials' positions."""
    if len(counts) == 1:
        return 1.0
    n = len(secret)
    offsets = np.bincount(secret, weights=np.arange(n) - (n - 1) / 2)
    statistic = 12 / (n * (n + 1)) * (offsets**2 / counts).sum()
    return float(special.chdtrc(len(counts) - 1, statistic))


def _repeats(secret: Codes, counts: Codes, lag: int) -> float:
    """Whether a class comes back after `lag` trials too often or too seldom: a runs test."""
    n = len(secret)
    repeats = int(np.count_nonzero(secret[lag:] == secret[:-lag]))
    shares = counts / n
    mean = (n - lag) * float(shares @ (counts - 1)) / (n - 1)
    squares, cubes = float((shares**2).sum()), float((shares**3).sum())
    variance = n * (squares - 2 * cubes + squares**2)
    # Pairs at the ends of the table, and the skew of a small count, are worth a repeat or two.
    gap = max(abs(repeats - mean) - 2, 0)
    return math.erfc(gap / math.sqrt(2 * (variance + gap / 3))) if gap else 1.0
