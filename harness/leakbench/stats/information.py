# SPDX-License-Identifier: MIT
"""Mutual information between the secret and a view's bin, from the G statistic."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from leakbench.stats.blocks import Blocks
from leakbench.stats.size import CONFIDENCE, noncentrality_bound
from leakbench.stats.trials import Codes, Floats

_EXACT_BOUND_BELOW = 1e4  # of G: above it the normal approximation is as good, and cannot stall


@dataclass(frozen=True)
class Information:
    """All in bits per trial."""

    bits: float
    upper: float
    noise: float  # standard deviation of `bits` when nothing leaks


def estimate(
    blocks: Blocks, bins: Codes, *, leaks: bool = False, paired: bool = False
) -> Information:
    """`leaks` says that the view is known to leak, so its table is far from the null's.

    `paired` says that it compares the trials of a block, so that the last one tells nothing new.
    """
    count = int(bins.max()) + 1
    observed = blocks.observed(bins, count)
    # Expected within blocks: drift cannot pose as information when their mixes differ.
    expected, variance = np.zeros((2, *observed.shape))
    for batch, counts in blocks.tally(bins, count):
        expected += batch.shares @ counts
        variance += batch.spreads @ (counts * (batch.sizes - counts))
    expected = np.maximum(expected, 1e-300)
    density = np.log(np.where(observed > 0, observed / expected, 1))
    g = 2 * float((observed * density).sum())

    # The textbook bias, df, is too much here: blocks take drift out of the cells' variance.
    bias = float((_poisson_bias(expected) * variance / expected).sum())
    stretch = 1.0
    if leaks:
        bias *= _share_of_cells_in_use(observed, expected)
        stretch = _stretch(observed, density, g)
    signal = max(g - bias, 0.0) * (1 - paired * len(blocks.sizes) / len(bins))
    df = max((blocks.classes - 1) * (count - 1), 1)
    upper = signal + stretch * (_noncentrality_bound(signal + df, df) - signal)

    per_bit = 2 * len(bins) * math.log(2)
    most = math.log2(blocks.classes)
    return Information(
        min(signal / per_bit, most), min(upper / per_bit, most), math.sqrt(2 * df) / per_bit
    )


def _noncentrality_bound(g: float, df: int) -> float:
    if g < _EXACT_BOUND_BELOW:
        return float(special.chndtrinc(g, df, 1 - CONFIDENCE))
    return noncentrality_bound(g, df)


def _share_of_cells_in_use(observed: Floats, expected: Floats) -> float:
    """A strong leak empties cells, and a cell that cannot be filled adds no bias."""
    margins = sum(observed.shape) - 1
    by_chance = float(-np.expm1(-expected).sum()) - margins
    in_use = int(np.count_nonzero(observed)) - margins
    return min(max(in_use / by_chance, 0.0), 1.0) if by_chance > 0 else 1.0


def _stretch(observed: Floats, density: Floats, g: float) -> float:
    """How much wider G spreads than chi-square says, as it does when rare trials carry the leak."""
    means = (observed * density).sum(axis=1, keepdims=True) / observed.sum(axis=1, keepdims=True)
    variance = float((observed * (density - means) ** 2).sum())
    return math.sqrt(variance / g) if variance > g > 0 else 1.0


def _poisson_bias(expected: Floats) -> Floats:
    """What a Poisson cell adds to G on average: 1 if it expects many, and otherwise not."""
    log_means, bias = _poisson_bias_table()
    return np.interp(np.log(expected), log_means, bias, left=0.0, right=1.0)


@cache
def _poisson_bias_table() -> tuple[Floats, Floats]:
    means = np.geomspace(1e-6, 300, 400)[:, None]
    counts = np.arange(1, 500)
    chances = np.exp(counts * np.log(means) - means - special.gammaln(counts + 1))
    return np.log(means[:, 0]), 2 * (chances * counts * np.log(counts / means)).sum(axis=1)
