# SPDX-License-Identifier: MIT
"""Overhead rows: each configuration's runs of a workload against the baseline's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from statistics import fmean

from leakbench.analysis.outcomes import Outcome
from leakbench.formats import benchmarks, turns
from leakbench.formats.measurement import Entry, Gap, Measurement
from leakbench.formats.units import unit_of
from leakbench.results.plan import Test
from leakbench.results.summary import GEOMEAN, Evidence, OverheadRow
from leakbench.stats.overhead import Sample, cost, mean_cost, noted

Point = tuple[str, tuple[tuple[str, str | int | float], ...]]  # a metric and its params


@dataclass
class Side:
    """All runs of one configuration."""

    test: Test
    values: dict[Point, dict[int, list[Measurement]]] = field(default_factory=dict)
    kinds: dict[Point, Measurement] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)  # the benchmark of each metric
    gaps: dict[str, str] = field(default_factory=dict)  # why a benchmark or metric has no figure
    apart: set[str] = field(default_factory=set)  # benchmarks and metrics that no mean takes in
    problem: str | None = None
    partner: "Side | None" = None  # the runs of the baseline that took turns with these

    def add(self, outcome: Outcome) -> None:
        output = outcome.test.output or ""
        if outcome.test.paired != "turns":
            self._take(outcome, outcome.parse(partial(benchmarks.read, output)) or [])
            return
        before, after = outcome.parse(partial(turns.read, output)) or ([], [])
        self.partner = self.partner or Side(self.test)
        self.partner._take(outcome, before)
        self._take(outcome, after)

    def _take(self, outcome: Outcome, entries: list[Entry]) -> None:
        benchmark = outcome.test.benchmark or outcome.test.subject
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
                runs[outcome.test.replicate + 1].append(each)
            else:
                self.problem = "its output holds findings, not costs; set `compared: false`"
        if outcome.problem:
            self.problem = self.gaps[benchmark] = outcome.problem

    def runs(self, point: Point, unit: str) -> dict[int, float]:
        """Values inside one run are averaged first, never pooled. Those in a foreign unit go."""
        wanted, found = unit_of(unit), {}
        for run, values in sorted(self.values.get(point, {}).items()):
            units = [unit_of(each.unit) for each in values]
            if all(its.kind == wanted.kind for its in units):
                sizes = (its.size / wanted.size for its in units)
                found[run] = fmean(
                    each.value * size for each, size in zip(values, sizes, strict=True)
                )
            else:
                self.gaps[point[0]] = f"its unit cannot be compared with {unit!r}"
        return found


def sides(group: Sequence[Outcome]) -> list[Side]:
    found: dict[tuple[object, ...], Side] = {}
    for outcome in group:
        test = outcome.test
        found.setdefault((test.defense, test.variant, test.control), Side(test)).add(outcome)
    return list(found.values())


def rows(group: Sequence[Outcome], evidence: Evidence) -> Iterator[OverheadRow]:
    every = sides(group)
    # If all took turns, the baseline has no runs but those of its control.
    baseline = min((s for s in every if s.test.is_baseline), key=lambda s: s.test.control)
    others = [side for side in every if side is not baseline or side.partner]
    for side in others or [baseline]:
        for row in _compare(side.partner or baseline, side, evidence):
            yield row.model_copy(update={"baseline_defended": baseline.test.stands_in})


def _compare(baseline: Side, side: Side, evidence: Evidence) -> Iterator[OverheadRow]:
    test, paired = side.test, bool(side.test.paired)
    blank = OverheadRow(
        workload=test.subject,
        metric=GEOMEAN,
        defense=test.defense,
        baseline=test.baseline,
        machine=test.machine,
        evidence=evidence,
        params=test.row_params,
        control=test.control,
        paired=test.paired,
    )
    if not (side.values and baseline.values):
        problem = side.problem or f"the baseline has {baseline.problem}"
        yield blank.model_copy(update={"reason": problem})
        return

    origins = baseline.origins | side.origins
    apart = baseline.apart | side.apart
    shared: list[Sample] = []
    for point, kind in (baseline.kinds | side.kinds).items():
        before, after = baseline.runs(point, kind.unit), side.runs(point, kind.unit)
        figures: dict[str, object] = {
            "metric": kind.metric,
            "params": test.row_params | kind.params,
            "unit": kind.unit,
            "baseline_mean": fmean(before.values()) if before else None,
            "defense_mean": fmean(after.values()) if after else None,
        }
        if before and after:
            sample = Sample(kind.metric, before, after, kind.higher_is_better)
            figures |= asdict(cost(sample, paired=paired))
            shared += [sample] * (kind.metric not in apart)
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

    if len(shared) > 1:
        mean = mean_cost(shared, paired=paired)
        if left_out := sorted({*origins, *lost} - {*(each.metric for each in shared), *apart}):
            mean = noted(mean, f"leaves out {', '.join(left_out)}")
        yield blank.model_copy(update=asdict(mean))
