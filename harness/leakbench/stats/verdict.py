# SPDX-License-Identifier: MIT
"""From an assessment and its control to a verdict, with the reason in words."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import Literal

from leakbench.stats.leakage import Assessment
from leakbench.stats.rare import RareEvents
from leakbench.stats.size import ALPHA, BITS_BOUND, CONTROL_MARGIN, trials_needed

Decision = tuple[Literal["leak", "no-leak", "inconclusive"], str]


class Control(Enum):
    """What the same attack found with no defense, on the same machine in the same run."""

    LEAKED = auto()
    NOT_LEAKED = auto()
    MISSING = auto()  # the control's run failed
    SELF = auto()  # this row is the control
    BARE = auto()  # a user's table, which has none


_UNCONTROLLED = {
    Control.NOT_LEAKED: "the undefended control did not leak either, so this says nothing about "
    "the defense",
    Control.MISSING: "the undefended control has no result, so the attack may not work here",
    Control.SELF: "there is no defense, so this attack does not work on this machine as it is",
}


def uncontrolled(control: Control) -> str | None:
    """Why `no-leak` beside that control would mean nothing."""
    return _UNCONTROLLED.get(control)


def decide(
    assessment: Assessment, control: Control, control_bits: Sequence[float] = ()
) -> Decision:
    """`control_bits` is what the control leaked in each of its replicates."""
    verdict, reason = _decide(assessment, control)
    if verdict == "no-leak" and (doubt := _too_weak(control_bits, assessment)):
        return "inconclusive", f"nothing significant in {assessment.trials:,} trials, but {doubt}"
    if control is Control.BARE and verdict == "no-leak":
        reason += "; a bare table has no control to show that the attack can find a leak"
    return verdict, reason


def _too_weak(control_bits: Sequence[float], found: Assessment) -> str | None:
    """An attack that barely works can find nothing by chance."""
    least = min(control_bits, default=math.inf)
    if least >= CONTROL_MARGIN * found.bits_upper:
        return None
    if not least:
        failed = sum(not bits for bits in control_bits)
        return (
            f"the trials of the undefended control showed no leak in {failed} of its "
            f"{len(control_bits)} runs; only a run in which each does would settle it"
        )
    more = math.ceil(
        found.trials / len(control_bits) * 2 * CONTROL_MARGIN * found.bits_upper / least
    )
    return (
        f"the undefended control leaked as little as {least:.2g} bits per trial, which is not "
        f"{CONTROL_MARGIN} times the {_round_up(found.bits_upper)} that could go unseen here; "
        f"about {more:,} trials would settle it"
    )


def _decide(found: Assessment, control: Control) -> Decision:
    planned = trials_needed(found.classes, found.channels)
    if found.fixed_order or not found.randomised:
        order = "there are no blocks and the order of the secrets"
        order = "the order of the secrets inside the blocks" if found.fixed_order else order
        return "inconclusive", (
            f"{order} does not look random, so drift could pose as a leak; {planned:,} trials in "
            "shuffled blocks, saved in the order that they ran, would settle it"
        )
    if found.constant:
        return "inconclusive", (
            f"the observations never change in {found.trials:,} trials, so they could not show a "
            "leak; a timer that works, and is fine enough to move, would settle it"
        )
    if found.significant:
        return "leak", (
            f"{found.bits:.3g} bits per trial in {found.view}, over {found.trials:,} trials"
        )
    nothing = f"nothing significant in {found.trials:,} trials"
    bounded = found.bits_upper < BITS_BOUND
    # A rare class carries few bits per trial even when it leaks completely.
    even = found.bits_upper < BITS_BOUND * found.balance
    # The plan is enough when nothing leaks. Near or past it, halve the standard error.
    more = planned if 2 * found.trials <= planned else max(planned, 4 * found.trials)
    if control in _UNCONTROLLED:
        if control is Control.MISSING:
            fix = f"a run of both with {planned:,} trials would settle it"
        elif control is Control.SELF and not even:
            fix = f"{more:,} trials would settle it"
        else:
            fix = "only a run in which the control leaks would settle it"
        return "inconclusive", f"{nothing}, but {_UNCONTROLLED[control]}; {fix}"
    if not bounded:
        return "inconclusive", (
            f"{nothing}, but up to {_round_up(found.bits_upper)} bits per trial could go unseen, "
            f"and the bound is {BITS_BOUND}; about {more:,} trials would settle it"
        )
    if not even:
        return "inconclusive", (
            f"{nothing}, but some class is too rare, or too seldom shares a block with others, to "
            f"be compared; {planned:,} trials in blocks that hold each class once would settle it"
        )
    return "no-leak", (
        f"none detected by this attack in {found.trials:,} trials, "
        f"below {_round_up(found.bits_upper)} bits per trial"
    )


def decide_events(
    found: RareEvents, name: str, control: Control, undefended: RareEvents | None = None
) -> Decision:
    """For an attack that counts events called `name`; `found` is the trials that had any."""
    trials = f"{found.exposure:,.0f} trials"
    if found.forbids_no_leak:
        return "leak", f"{name} in {found.events:,} of {trials}"
    nothing = f"no {name} in {trials}"
    if control in _UNCONTROLLED:
        fix = "only a run in which the control has some would settle it"
        return "inconclusive", f"{nothing}, but {_UNCONTROLLED[control]}; {fix}"
    if undefended and found.p_value_below(undefended) >= ALPHA:
        # Twice what it takes for the control to have ten, which is about where it is significant.
        more = math.ceil(20 / undefended.rate)
        return "inconclusive", (
            f"{nothing}, but that may be chance, since the undefended control had some in only "
            f"{undefended.events:,} of {undefended.exposure:,.0f}; about {more:,} trials would "
            "settle it"
        )
    bound = _round_up(found.rate_upper)
    return "no-leak", f"{nothing}, so the chance that a trial has any is below {bound}"


def _round_up(bound: float) -> str:
    """Two significant digits that are still a bound."""
    decimals = max(1 - math.floor(math.log10(bound)), 0) if bound > 0 else 0
    return f"{math.ceil(round(bound * 10**decimals, 6)) / 10**decimals:.{decimals}f}"
