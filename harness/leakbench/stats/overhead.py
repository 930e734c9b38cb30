# SPDX-License-Identifier: MIT
"""What a defense costs: ratios to a baseline, with t intervals on logarithms."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from leakbench.stats.size import CONFIDENCE
from leakbench.stats.trials import Floats

MIN_RUNS = 3
_ROUNDING = 1e-13  # logarithms closer than this differ only by floating-point error
_ODD_DEVIATIONS, _ODD_FACTOR = 8, 1.25  # an odd run is this far from the others, on both counts
_MAX_LOG = 700  # the exponential of more overflows

Runs = Sequence[float] | Floats  # one value a run: average inside each run first


@dataclass(frozen=True)
class Ratio:
    """Above 1 is worse. `reason` says why a figure is None, or what was left out."""

    runs: int  # on the side that has fewer
    ratio: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    reason: str | None = None
    log_error: float | None = None  # the standard error of the ratio's logarithm
    df: float | None = None  # that error's degrees of freedom


@dataclass(frozen=True)
class Sample:
    """One figure of a benchmark on both sides, by the name of each run."""

    metric: str  # the points of a curve share it
    baseline: Mapping[Any, float]
    defense: Mapping[Any, float]
    higher_is_better: bool = False

    def problem(self, paired: bool = False) -> str | None:
        for name, runs in (("baseline", self.baseline), ("defense", self.defense)):
            if not runs:
                return f"the {name} has no finished run"
            for value in runs.values():
                if not 0 < value < math.inf:
                    return f"a run of the {name} gave {value:g}, and a ratio needs positive numbers"
        if paired and self.baseline.keys().isdisjoint(self.defense):
            return "no run is on both sides, so there are no pairs"
        return None

    def logs(self, paired: bool) -> list[dict[Any, float]]:
        """Of the cost on each side, or of each pair's ratio."""
        sign = -1 if self.higher_is_better else 1
        before, after = (
            {run: sign * math.log(value) for run, value in side.items()}
            for side in (self.baseline, self.defense)
        )
        if paired:
            return [{run: after[run] - before[run] for run in before if run in after}]
        return [before, after]


@dataclass(frozen=True)
class _Mean:
    runs: int
    mean: float
    error: float


def cost(sample: Sample, *, paired: bool = False) -> Ratio:
    """The ratio of geometric means over runs, with its 95% interval."""
    if problem := sample.problem(paired):
        return Ratio(min(len(sample.baseline), len(sample.defense)), reason=problem)
    found = _weighted([sample], paired)
    notes = _odd_runs(sample, paired)
    if paired and (single := len(sample.baseline.keys() ^ sample.defense.keys())):
        notes.append(f"leaves out {single} of the runs, which have no partner")
    return noted(found, *notes)


def mean_cost(every: Sequence[Sample], *, paired: bool = False) -> Ratio:
    """The geometric mean over what both sides finished. A metric counts once, curve or not."""
    shared = [sample for sample in every if not sample.problem(paired)]
    if not shared:
        return Ratio(0, reason="no benchmark finished on both sides")
    found = _weighted(shared, paired)
    if left_out := sorted({each.metric for each in every} - {each.metric for each in shared}):
        return noted(found, f"leaves out {', '.join(left_out)}, with no result on one side")
    return found


def noted(found: Ratio, *notes: str) -> Ratio:
    return replace(found, reason="; ".join(filter(None, [found.reason, *notes])) or None)


def ratio(baseline_runs: Runs, defense_runs: Runs, *, higher_is_better: bool = False) -> Ratio:
    """`cost`, for runs that have no names."""
    return cost(Sample("", _numbered(baseline_runs), _numbered(defense_runs), higher_is_better))


def geometric_mean(
    baseline: Mapping[str, Runs],
    defense: Mapping[str, Runs],
    *,
    higher_is_better: bool | Collection[str] = False,
) -> Ratio:
    """`mean_cost`, for runs that have no names. Give each benchmark's in the same order.

    `higher_is_better` is for all benchmarks, or names those that it holds for.
    """
    names = [*{**baseline, **defense}]
    rates = names * higher_is_better if isinstance(higher_is_better, bool) else higher_is_better
    return mean_cost(
        [
            Sample(n, _numbered(baseline.get(n, [])), _numbered(defense.get(n, [])), n in rates)
            for n in names
        ]
    )


def _numbered(runs: Runs) -> dict[int, float]:
    return dict(enumerate(runs, 1))


def _weighted(every: Sequence[Sample], paired: bool) -> Ratio:
    points = Counter(sample.metric for sample in every)
    weights = [1 / (len(points) * points[sample.metric]) for sample in every]
    sides = zip(*(sample.logs(paired) for sample in every), strict=True)
    return _interval([_combine(side, weights) for side in sides])


def _combine(benchmarks: Sequence[Mapping[Any, float]], weights: Sequence[float]) -> _Mean:
    # A slow boot slows every benchmark in it, so the run stays the unit of replication.
    together: dict[frozenset[Any], dict[Any, float]] = {}
    for logs, weight in zip(benchmarks, weights, strict=True):
        sums = together.setdefault(frozenset(logs), dict.fromkeys(logs, 0.0))
        for run, log in logs.items():
            sums[run] += weight * log
    # Where the runs do not line up, assume the worst: errors that all point the same way.
    parts = [np.array([*sums.values()]) for sums in together.values()]
    varying = (logs for logs in parts if np.ptp(logs) > _ROUNDING)
    return _Mean(
        min(map(len, parts)),
        float(sum(logs.mean() for logs in parts)),
        float(sum(logs.std(ddof=1) / math.sqrt(len(logs)) for logs in varying)),
    )


def _interval(means: Sequence[_Mean]) -> Ratio:
    """Welch's for two sides. For the one mean of pairs, that is Student's."""
    runs = min(each.runs for each in means)
    shift = means[-1].mean - sum(each.mean for each in means[:-1])
    error = math.hypot(*(each.error for each in means))
    if runs < MIN_RUNS:
        reason = f"an interval needs {MIN_RUNS} runs a side, and one side has {runs}"
        return Ratio(runs, _exp(shift), reason=reason)
    if error == 0:
        same = "run of a side gave the same value" if means[1:] else "pair gave the same ratio"
        reason = f"zero variance: every {same}, so there is no interval"
        return Ratio(runs, _exp(shift), reason=reason, log_error=0.0)
    df = error**4 / sum(each.error**4 / (each.runs - 1) for each in means)
    reach = error * float(special.stdtrit(df, (1 + CONFIDENCE) / 2))
    low, high = _exp(shift - reach), _exp(shift + reach)
    return Ratio(runs, _exp(shift), low, high, log_error=error, df=df)


def _odd_runs(sample: Sample, paired: bool) -> list[str]:
    """They stay in the figure: only the user can tell a disturbance from a cost."""
    notes = []
    sides = [""] if paired else [" of the baseline", " of the defense"]
    for side, logs in zip(sides, sample.logs(paired), strict=True):
        gaps = np.array([*logs.values()])
        gaps -= np.median(gaps)
        # The median deviation, scaled to a normal distribution's standard one.
        usual = 1.4826 * float(np.median(np.abs(gaps)))
        limit = max(_ODD_DEVIATIONS * usual, math.log(_ODD_FACTOR))
        odd = [(run, gap) for run, gap in zip(logs, gaps, strict=True) if abs(gap) > limit]
        if odd and len(logs) >= MIN_RUNS:
            run, gap = max(odd, key=lambda pair: abs(pair[1]))
            more = f", and {len(odd) - 1} more are odd" * (len(odd) > 1)
            notes.append(
                f"run {run}{side} is odd, at {_exp(gap):.3g} times the median "
                f"{'ratio' if paired else 'cost'}{more}"
            )
    return notes


def _exp(log: float) -> float:
    return math.exp(min(log, _MAX_LOG))
