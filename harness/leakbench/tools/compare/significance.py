# SPDX-License-Identifier: MIT
"""Whether a cost ratio has changed."""

import math
import re

from scipy import special

from leakbench.results.summary import GEOMEAN, OverheadRow
from leakbench.stats.family import holm as holm

_ROUNDING = 1e-12
_TIME = re.compile(r"\b([mnuµ]?s|\w*sec\w*|min\w*|cycles|ticks)\b", re.IGNORECASE)


def _is_exact(row: OverheadRow) -> bool:
    """A size or a count can be the same in every run, but equal times mean a coarse timer."""
    timed = _TIME.search(row.unit or "") or row.metric == GEOMEAN
    return not timed


def growth_p_value(old: OverheadRow, new: OverheadRow, factor: float = 1.0) -> float | None:
    """Welch's one-sided test that the ratio grew beyond `factor`; None if its noise is unknown."""
    if not (old.ratio and new.ratio) or old.log_error is None or new.log_error is None:
        return None
    shift = math.log(new.ratio) - math.log(old.ratio) - math.log(factor)
    error = math.hypot(old.log_error, new.log_error)
    if error < _ROUNDING:
        exact = new.evidence == "modelled" or _is_exact(new)
        return float(shift <= _ROUNDING) if exact else None
    df = 1 / sum(((row.log_error or 0) / error) ** 4 / (row.df or 1) for row in (old, new))
    return float(special.stdtr(df, -shift / error))
