# SPDX-License-Identifier: MIT
"""Information in what an observer without noise sees, where one difference is a leak."""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from leakbench.stats import rare
from leakbench.stats.size import BITS_BOUND


def bits(classes: ArrayLike, seen: ArrayLike) -> float:
    """The entropy of the rows of `seen`, each for a secret, with all classes equally likely."""
    classes = np.asarray(classes)
    members = np.bincount(classes)
    kinds = np.unique(np.asarray(seen), axis=0, return_inverse=True)[1].ravel()
    return _entropy(*np.bincount(kinds, 1 / members[classes] / len(members)))


def bits_upper(secrets: int) -> float:
    """On the class, fixed or random, after that many random secrets looked like the fixed one."""
    rate = rare.per_trial(0, secrets).rate_upper
    return _entropy(rate / 2, 1 - rate / 2) - _entropy(rate, 1 - rate) / 2


def secrets_needed() -> int:
    return next(count for count in itertools.count(1) if bits_upper(count) < BITS_BOUND)


def _entropy(*shares: float) -> float:
    return max(0.0, -sum(float(share) * math.log2(share) for share in shares if share))
