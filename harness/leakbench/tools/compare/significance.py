# SPDX-License-Identifier: MIT
"""Whether a cost ratio has changed, and Holm's correction across rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scipy import special

from leakbench.results.summary import OverheadRow
from leakbench.stats.size import CONFIDENCE

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Growth:
    p_value: float  # one-sided, against no growth
    least: float  # the one-sided 95% lower bound of new over old


def growth(old: OverheadRow, new: OverheadRow) -> Growth | None:
    """Welch's test on the two ratios' logarithms; None if their noise is unknown."""
    if not (old.ratio and new.ratio) or old.log_error is None or new.log_error is None:
        return None
    shift = math.log(new.ratio) - math.log(old.ratio)
    error = math.hypot(old.log_error, new.log_error)
    if error < _ROUNDING:
        # A model can repeat itself exactly. A machine that seems to has a coarse timer.
        exact = Growth(0.0 if shift > _ROUNDING else 1.0, new.ratio / old.ratio)
        return exact if new.evidence == "modelled" else None
    df = 1 / sum(((row.log_error or 0) / error) ** 4 / (row.df or 1) for row in (old, new))
    reach = error * float(special.stdtrit(df, CONFIDENCE))
    return Growth(
        float(special.stdtr(df, -shift / error)), new.ratio / old.ratio * math.exp(-reach)
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted p-values, in the order given. They hold however the rows depend on each other."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted
