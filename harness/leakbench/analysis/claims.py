# SPDX-License-Identifier: MIT
"""Claim rows: a published finding beside ours. A difference is reported, never tuned away."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import fields
from statistics import fmean

from leakbench.results.claim import Claim
from leakbench.results.plan import Test
from leakbench.results.stored import Params
from leakbench.results.summary import (
    GEOMEAN,
    UNDEFENDED,
    VARIANT,
    ClaimOutcome,
    ClaimRow,
    Direction,
    LeakageRow,
    OverheadRow,
    Published,
    Summary,
)
from leakbench.stats.overhead import Ratio
from leakbench.stats.saving import saving

# Our result, the outcome and its reason, and -1 or 1 if ours is below or above what agrees.
Judgement = tuple[str | None, ClaimOutcome, str, int]


def rows(claim: Claim, summary: Summary) -> Iterator[ClaimRow]:
    """One for each row of the run that the claim is about."""
    subject = (claim.workload, claim.metrics[0])
    candidates: list[LeakageRow | OverheadRow] = [
        *(row for row in summary.leakage if row.attack == claim.attack),
        *(r for r in summary.overhead if (r.workload, r.metric) == subject),
    ]
    quick = any(run.get("tier") == "quick" for run in summary.provenance.runs)
    about = [row for row in candidates if _is_about(claim, row, summary)]
    # The matrix tries every machine, and most lack what a given claim needs.
    for row in [row for row in about if not _unsupported(row)] or about:
        if isinstance(row, LeakageRow):
            ours, outcome, reason, side = _leakage(claim, row)
        elif claim.saving_over:
            ours, outcome, reason, side = _saving(claim, row, claim.saving_over, summary)
        elif claim.mean_of:
            ours, outcome, reason, side = _mean(claim, row, summary)
        else:
            ours, outcome, reason, side = _overhead(claim, row)
        caveat = claim.not_comparable.get("quick") if quick else None
        if ours and (caveat := claim.not_comparable.get(row.evidence, caveat)):
            outcome, reason = "not comparable", caveat
        yield ClaimRow(
            **claim.model_dump(include=set(Published.model_fields)),
            ours=ours,
            machine=row.machine,
            evidence=row.evidence,
            outcome=outcome,
            direction=None
            if claim.attack
            else _direction(outcome, -side if claim.saving_over else side),
            reason=reason,
        )


def concerns(claim: Claim, tests: Iterable[Test]) -> bool:
    """Whether the run has its defense on its attack or workload, if with other parameters."""
    defense, victim = claim.defense.partition(":")[0], claim.params.get("victim", "")
    return any(
        (test.subject, test.defense) == (claim.attack or claim.workload, defense)
        and (defense != UNDEFENDED or test.victim == victim)
        for test in tests
    )


def _direction(outcome: ClaimOutcome, side: int) -> Direction:
    if outcome == "differs":
        return "dearer" if side > 0 else "cheaper"
    return "same" if outcome == "agrees" else "undecided"


def _is_about(claim: Claim, row: LeakageRow | OverheadRow, summary: Summary) -> bool:
    places = {row.machine, summary.provenance.machines[row.machine].platform}
    here = not claim.machines or bool(places & set(claim.machines))
    against = isinstance(row, LeakageRow) or _is_against(row, claim.baseline)
    return here and against and _is_of(row, claim.defense, claim.params)


def _unsupported(row: LeakageRow | OverheadRow) -> bool:
    return isinstance(row, LeakageRow) and row.verdict == "unsupported" and not row.failed


def _is_of(row: LeakageRow | OverheadRow, defense: str, params: Params) -> bool:
    name, _, variant = defense.partition(":")
    return row.defense == name and row.params == params | ({VARIANT: variant} if variant else {})


def _is_against(row: OverheadRow, baseline: str) -> bool:
    stack = set(row.baseline.split("+")) if row.baseline_defended else set()
    return stack == set(baseline.split("+")) - {UNDEFENDED}


def _leakage(claim: Claim, row: LeakageRow) -> Judgement:
    bits = None if row.recovered is None else f"{row.recovered:.1f} of {row.recoverable} bits"
    if claim.agreeing and row.recovered is not None:
        return bits, *_within(claim.agreeing, row.recovered, row.recovered)
    if claim.agreeing or row.verdict not in ("leak", "no-leak"):
        return None, "not comparable", row.reason, 0
    ours = f"{row.verdict}, {bits}" if bits else row.verdict
    reason = row.reason + (f"; it depends on an assumption: {row.flipped}" if row.flips else "")
    return ours, "agrees" if row.verdict == claim.verdict else "differs", reason, 0


def _overhead(claim: Claim, row: OverheadRow) -> Judgement:
    if row.ratio is None or claim.agreeing is None:
        return None, "not comparable", row.reason or "no figure", 0
    if row.ci_low is None or row.ci_high is None:
        if claim.exact:
            return f"{row.ratio:.3f}", *_within(claim.agreeing, row.ratio, row.ratio)
        # Runs that all agree are not noisy, but the timer may have been too coarse to move.
        outcome: ClaimOutcome = "too noisy" if row.log_error is None else "not comparable"
        return f"{row.ratio:.3f}", outcome, row.reason or "no interval", 0
    ours = f"{row.ratio:.3f} [{row.ci_low:.3f}, {row.ci_high:.3f}]"
    return ours, *_within(claim.agreeing, row.ci_low, row.ci_high)


def _mean(claim: Claim, first: OverheadRow, summary: Summary) -> Judgement:
    found = {
        row.metric: row
        for row in summary.overhead
        if (row.machine, row.workload) == (first.machine, first.workload)
        and row.metric in claim.mean_of
        and _is_about(claim, row, summary)
    }
    ratios = {name: row.ratio for name, row in found.items() if row.ratio is not None}
    if missing := [name for name in claim.mean_of if name not in ratios]:
        return None, "not comparable", f"this run has no figure for {', '.join(missing)}", 0
    mean = {"ratio": fmean(ratios.values())}
    open_ended = [row for row in found.values() if row.ci_low is None or row.ci_high is None]
    if open_ended and (not claim.exact or len(open_ended) == len(found)):
        return _overhead(claim, open_ended[0].model_copy(update=mean))
    # The metrics share their runs, so assume the worst: errors that all point the same way.
    mean["ci_low"] = fmean(row.ci_low or ratios[name] for name, row in found.items())
    mean["ci_high"] = fmean(row.ci_high or ratios[name] for name, row in found.items())
    return _overhead(claim, first.model_copy(update=mean))


def _saving(claim: Claim, row: OverheadRow, other: str, summary: Summary) -> Judgement:
    place = (row.machine, row.workload, row.baseline)
    peers = [r for r in summary.overhead if (r.machine, r.workload, r.baseline) == place]
    rival = next(
        (r for r in peers if r.metric == row.metric and _is_of(r, other, claim.params)), None
    )
    if rival is None:
        return None, "not comparable", f"this run has no such row for {other}", 0
    found = saving(_ratio(row), _ratio(rival))
    if found.share is None or claim.agreeing is None:
        return None, "not comparable", found.reason or "no figure", 0
    if row.metric == GEOMEAN and _points(row, peers) != _points(rival, peers):
        return None, "not comparable", "the two defenses finished different benchmarks", 0
    costs = f"costing {row.ratio:.3f} against {rival.ratio:.3f}"
    if found.ci_low is None or found.ci_high is None:
        return f"saves {found.share:.1%}, {costs}", "too noisy", found.reason or "no interval", 0
    ours = f"saves {found.share:.1%} [{found.ci_low:.1%}, {found.ci_high:.1%}], {costs}"
    return ours, *_within(claim.agreeing, found.ci_low, found.ci_high, "{:.0%}")


def _ratio(row: OverheadRow) -> Ratio:
    return Ratio(**row.model_dump(include={field.name for field in fields(Ratio)}))


def _points(mean: OverheadRow, peers: list[OverheadRow]) -> set[tuple[str, frozenset[object]]]:
    """What a geometric mean was taken over."""
    return {
        (row.metric, frozenset(row.params.items() - mean.params.items()))
        for row in peers
        if row.ratio is not None
        and (row.defense, row.params.get(VARIANT)) == (mean.defense, mean.params.get(VARIANT))
        and row.params.items() >= mean.params.items()
    }


def _within(
    between: tuple[float, float], low: float, high: float, form: str = "{:.4g}"
) -> tuple[ClaimOutcome, str, int]:
    least, most = between
    span = f"{form.format(least)} to {form.format(most)}"
    span = f"the bound of {form.format(most)}" if math.isinf(least) else span
    if least <= low and high <= most:
        return "agrees", f"ours lies within {span}", 0
    if high < least or low > most:
        return "differs", f"ours lies outside {span}", 1 if low > most else -1
    return "too noisy", f"our interval lies partly within {span}; more runs would settle it", 0
