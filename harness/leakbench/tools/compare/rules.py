# SPDX-License-Identifier: MIT
"""What the change in one row means."""

from collections.abc import Hashable
from dataclasses import dataclass

from leakbench.results.merge import Row, identity
from leakbench.results.summary import (
    GEOMEAN,
    UNDEFENDED,
    VARIANT,
    FindingRow,
    LeakageRow,
    OverheadRow,
    Summary,
)
from leakbench.stats.size import CONFIDENCE
from leakbench.tools.compare import significance
from leakbench.tools.compare.outcome import Status

TOLERANCE = 1.02
SLOWDOWN = 1.10  # one this large may not hide behind noise
# A leak has grown once it is this many times the old bound, and this many bits above it.
_LEAK_FACTOR, _LEAK_BITS = 2, 0.05
_VICTIM = "victim"


@dataclass(frozen=True)
class Ruling:
    status: Status = "unchanged"
    reason: str = ""
    p_value: float | None = None  # before the correction across rows
    if_significant: "Ruling | None" = None  # what holds instead if it survives that correction


def rule(old: Row | None, new: Row | None, before: Summary, after: Summary) -> Ruling:
    if isinstance(old, LeakageRow) and isinstance(new, LeakageRow):
        return _leakage(old, new, before, after)
    if isinstance(old, OverheadRow) and isinstance(new, OverheadRow):
        return _overhead(old, new, before, after)
    if isinstance(old, FindingRow) and isinstance(new, FindingRow):
        if old.value is not None and new.value is None:
            return _lost(new.reason)
        return Ruling() if old.value == new.value else Ruling("warning", "the value changed")
    if old is None:
        return Ruling("warning", "a new row, with nothing to compare it with")
    return _disappeared(old, after)


def _failed(reason: str | None) -> bool:
    return "no result:" in (reason or "")


def _lost(reason: str | None) -> Ruling:
    if _failed(reason):
        return Ruling("undecided", reason or "")
    # Or a patch that no longer applies would pass for good.
    return Ruling("regression", f"its result disappeared: {reason or 'no reason is given'}")


def _disappeared(old: Row, after: Summary) -> Ruling:
    if not isinstance(old, LeakageRow):
        # A workload that fails leaves one row with the reason, in place of one for each metric.
        others: list[OverheadRow | FindingRow] = [*after.overhead, *after.findings]
        for row in others:
            if _same_runs(row, old) and _failed(row.reason):
                return _lost(row.reason)
    return Ruling("regression", "the row disappeared")


def _same_runs(whole: OverheadRow | FindingRow, part: OverheadRow | FindingRow) -> bool:
    return (
        (whole.machine, whole.workload, whole.defense)
        == (part.machine, part.workload, part.defense)
        and whole.params.get(VARIANT) == part.params.get(VARIANT)
        and whole.params.items() <= part.params.items()
    )


def _leakage(old: LeakageRow, new: LeakageRow, before: Summary, after: Summary) -> Ruling:
    if new.failed:
        return Ruling("undecided", new.reason)
    if _control_lost(old, new, after):
        return Ruling("undecided", f"the control was lost: {new.reason}")
    if new.verdict == "unsupported" and old.verdict in ("leak", "no-leak"):
        return _lost(f"unsupported: {new.reason}")
    # Rows that stay quiet count in the correction too: each was a chance of a false alarm.
    p_value = new.leak_p_value if old.verdict == "no-leak" else None
    if old.verdict != "no-leak" and (growth := _growth(old, new, before, after)):
        return Ruling("warning" if new.is_control else "regression", growth)
    if new.disarmed and not old.disarmed:
        return Ruling("warning", f"the attack is now disarmed: {new.reason}", p_value)
    if old.verdict == new.verdict:
        return Ruling(p_value=p_value)
    if (old.verdict, new.verdict) == ("no-leak", "leak"):
        doubt = "it may leak now, but so many rows can give that by chance; run another seed"
        return Ruling("warning", doubt, p_value, Ruling("regression", f"now leaks: {new.reason}"))
    return Ruling("warning", f"the verdict changed: {new.reason}", p_value)


def _growth(old: LeakageRow, new: LeakageRow, before: Summary, after: Summary) -> str | None:
    if new.verdict != "leak" or new.bits is None or old.bits_upper is None:
        return None
    known = {site.function for site in old.sites}
    if fresh := next((site for site in new.sites if site.function not in known), None):
        return f"it now leaks in {fresh.where} too"
    allowed = old.bits_upper
    was, now = _control(old, before), _control(new, after)
    if was and now and was.bits_upper and now.bits:
        # An attack that works better tonight gets more out of the same defense.
        allowed *= max(1, now.bits / was.bits_upper)
    if new.bits <= max(_LEAK_FACTOR * allowed, allowed + _LEAK_BITS):
        return None
    return f"the leak grew from {old.bits or 0:.3g} to {new.bits:.3g} bits per trial"


def _control(row: LeakageRow, summary: Summary) -> LeakageRow | None:
    """The same attack on its own victim, undefended."""
    params = {key: value for key, value in row.params.items() if key not in (VARIANT, _VICTIM)}
    controls = (each for each in summary.leakage if each.is_control and each is not row)
    wanted = (row.machine, row.attack, params)
    return next((c for c in controls if (c.machine, c.attack, c.params) == wanted), None)


def stricter(ruling: Ruling, old: Row | None, new: Row | None) -> Ruling:
    """What `--strict` makes of a row that would pass."""
    if ruling.status in ("regression", "undecided"):
        return ruling
    if isinstance(new, LeakageRow) and not new.is_control:
        was = old.verdict if isinstance(old, LeakageRow) else None
        if new.verdict == "leak" and was != "leak":
            return Ruling("regression", f"a new leak: {new.reason}")
        if new.verdict == "inconclusive" and was != "inconclusive":
            return Ruling("undecided", f"a leak could hide here: {new.reason}")
    if (
        isinstance(old, OverheadRow)
        and isinstance(new, OverheadRow)
        and _may_hide_slowdown(old, new)
    ):
        fix = "more --repetitions, on both sides, would settle it"
        return Ruling("undecided", f"noise could hide a slowdown of {SLOWDOWN - 1:.0%}; {fix}")
    return ruling


def _may_hide_slowdown(old: OverheadRow, new: OverheadRow) -> bool:
    if new.control or not (old.ratio and new.ratio):
        return False
    p_value = significance.growth_p_value(old, new, SLOWDOWN)
    return p_value is None or p_value < CONFIDENCE


def _control_lost(old: LeakageRow, new: LeakageRow, after: Summary) -> bool:
    # A user's victim may stop leaking with no defense: it has been fixed.
    if new.is_control:
        return old.verdict == "leak" and new.verdict != "leak"
    if new.verdict != "inconclusive" or old.verdict not in ("leak", "no-leak"):
        return False
    own = {key: value for key, value in new.params.items() if key != VARIANT}
    shipped = {key: value for key, value in own.items() if key != _VICTIM}
    return not any(
        (row.machine, row.attack, row.defense, row.verdict)
        == (new.machine, new.attack, UNDEFENDED, "leak")
        and row.params in (own, shipped)
        for row in after.leakage
    )


def _overhead(old: OverheadRow, new: OverheadRow, before: Summary, after: Summary) -> Ruling:
    if new.ratio is None:
        return _lost(new.reason) if old.ratio is not None or _failed(new.reason) else Ruling()
    if old.ratio is None:
        return Ruling("warning", "the baseline has no ratio to compare it with")
    if new.metric == GEOMEAN and _averaged(old, before) != _averaged(new, after):
        return Ruling("warning", "the two means are over different metrics")
    change = new.ratio / old.ratio
    said = f"the cost ratio {'grew' if change > 1 else 'fell'} by {abs(change - 1):.2%}"
    moved = not 1 / TOLERANCE <= change <= TOLERANCE
    if new.control:
        return Ruling("warning", f"{said}, in the noise floor") if moved else Ruling()
    p_value = significance.growth_p_value(old, new)
    p_beyond_tolerance = significance.growth_p_value(old, new, TOLERANCE)
    if p_value is None or p_beyond_tolerance is None:
        why = new.reason or old.reason or "a summary has no standard error for it"
        status: Status = "undecided" if change > SLOWDOWN else "warning"
        return Ruling(status, f"{said}, and cannot be tested: {why}")
    if p_beyond_tolerance < 1 - CONFIDENCE:
        confirmed = Ruling("regression", said)
    else:
        confirmed = Ruling("warning", f"{said}, which is not clearly more than 2%")
    if not moved:
        return Ruling("unchanged", "", p_value, confirmed)
    doubt = ", which may be noise; more --repetitions would settle it" if change > 1 else ""
    return Ruling("warning", said + doubt, p_value, confirmed)


def _averaged(mean: OverheadRow, summary: Summary) -> set[tuple[Hashable, ...]]:
    return {
        identity(row)
        for row in summary.overhead
        if row.ratio and row.baseline == mean.baseline and _same_runs(mean, row)
    }
