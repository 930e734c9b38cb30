# SPDX-License-Identifier: MIT
"""Overhead rows: each configuration's runs of a workload against the baseline's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from statistics import fmean, geometric_mean

from leakbench.analysis.outcomes import Outcome
from leakbench.formats import benchmarks
from leakbench.formats.measurement import Gap, Measurement
from leakbench.results.plan import Test
from leakbench.results.summary import GEOMEAN, Evidence, OverheadRow
from leakbench.stats import overhead

Point = tuple[str, tuple[tuple[str, str | int | float], ...]]  # a metric and its params


@dataclass
class Side:
    """All runs of one configuration."""

    test: Test
    values: dict[Point, dict[int, list[float]]] = field(default_factory=dict)
    kinds: dict[Point, Measurement] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)  # the benchmark of each metric
    gaps: dict[str, str] = field(default_factory=dict)  # why a benchmark or metric has no figure
    apart: set[str] = field(default_factory=set)  # benchmarks and metrics that no mean takes in
    problem: str | None = None

    def add(self, outcome: Outcome) -> None:
        benchmark = outcome.test.benchmark or outcome.test.subject
        entries = outcome.parse(partial(benchmarks.read, outcome.test.output or "")) or []
        if not outcome.test.averaged:
            self.apart |= {benchmark, *(each.metric for each in entries)}
        for each in entries:
            if isinstance(each, Gap):
                self.gaps[each.metric] = f"no result: {each.reason}"
            elif isinstance(each, Measurement):
                point = (each.metric, tuple(each.params.items()))
                self.kinds[point] = each
                self.origins[each.metric] = benchmark
                runs = self.values.setdefault(point, defaultdict(list))
                runs[outcome.test.replicate].append(each.value)
            else:
                self.problem = "its output holds findings, not costs; set `compared: false`"
        if outcome.problem:
            self.problem = self.gaps[benchmark] = outcome.problem

    def runs(self, point: Point) -> dict[int, float]:
        """Values inside one run are averaged first, never pooled."""
        return {run: fmean(values) for run, values in sorted(self.values.get(point, {}).items())}

    def costs(self, points: Sequence[Point]) -> list[float]:
        """For each run that has all of `points`, their geometric mean, as higher is worse."""
        series = [self.runs(point) for point in points]
        powers = [-1 if self.kinds[point].higher_is_better else 1 for point in points]
        return [
            geometric_mean(runs[run] ** power for runs, power in zip(series, powers, strict=True))
            for run in sorted(set.intersection(*(set(runs) for runs in series)))
        ]


def sides(group: Sequence[Outcome]) -> list[Side]:
    found: dict[tuple[object, ...], Side] = {}
    for outcome in group:
        test = outcome.test
        found.setdefault((test.defense, test.variant, test.control), Side(test)).add(outcome)
    return list(found.values())


def rows(group: Sequence[Outcome], evidence: Evidence) -> Iterator[OverheadRow]:
    every = sides(group)
    baseline = next(s for s in every if s.test.is_baseline and not s.test.control)
    for side in [side for side in every if side is not baseline] or [baseline]:
        yield from _compare(baseline, side, evidence)


def _compare(baseline: Side, side: Side, evidence: Evidence) -> Iterator[OverheadRow]:
    test = side.test
    blank = OverheadRow(
        workload=test.subject,
        metric=GEOMEAN,
        defense=test.defense,
        baseline=test.baseline,
        baseline_defended=baseline.test.stands_in,
        machine=test.machine,
        evidence=evidence,
        params=test.row_params,
        control=test.control,
    )
    if not (side.values and baseline.values):
        problem = side.problem or f"the baseline has {baseline.problem}"
        yield blank.model_copy(update={"reason": problem})
        return

    origins = baseline.origins | side.origins
    apart = baseline.apart | side.apart
    shared: dict[str, list[Point]] = defaultdict(list)
    for point, kind in (baseline.kinds | side.kinds).items():
        before, after = list(baseline.runs(point).values()), list(side.runs(point).values())
        figures: dict[str, object] = {
            "metric": kind.metric,
            "params": test.row_params | kind.params,
            "unit": kind.unit,
            "baseline_mean": fmean(before) if before else None,
            "defense_mean": fmean(after) if after else None,
        }
        if before and after:
            figures |= asdict(overhead.ratio(before, after, higher_is_better=kind.higher_is_better))
            if kind.metric not in apart:
                shared[kind.metric].append(point)
        else:
            gaps = (baseline if after else side).gaps
            reason = gaps.get(kind.metric) or gaps.get(origins[kind.metric])
            figures["reason"] = reason or "one side did not report it"
        yield blank.model_copy(update=figures)

    # What failed on both sides has no metric, and must not vanish from the table.
    reported = {*origins, *origins.values()}
    lost = {name: why for name, why in (baseline.gaps | side.gaps).items() if name not in reported}
    for name, why in lost.items():
        yield blank.model_copy(update={"metric": name, "reason": why})

    if sum(map(len, shared.values())) > 1:
        # Each metric counts once, however many points its curve has.
        both = [
            {name: s.costs(points) for name, points in shared.items()} for s in (baseline, side)
        ]
        mean = asdict(overhead.geometric_mean(*both))
        if left_out := sorted({*origins, *lost} - {*shared, *apart}):
            notes = (mean["reason"], f"leaves out {', '.join(left_out)}")
            mean["reason"] = "; ".join(filter(None, notes))
        yield blank.model_copy(update=mean)
