# SPDX-License-Identifier: MIT
"""Tests every view of some trials, and corrects across them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from leakbench.stats import information, order, significance
from leakbench.stats.blocks import Blocks
from leakbench.stats.information import Information
from leakbench.stats.size import ALPHA, TAIL_CUTS
from leakbench.stats.trials import Trials
from leakbench.stats.views import View, all_views, rebin

# Our own shuffles are tested thousands of times, and a sound one should not fail.
_ORDER_ALPHA_IN_A_RUN = 1e-9


@dataclass(frozen=True)
class Assessment:
    trials: int
    p_value: float  # corrected over all views
    bits: float  # mutual information per trial in the worst view
    bits_upper: float  # the highest one-sided 95% bound of any view
    view: str  # the worst view, in words
    channel: str | None  # its channel, if it is one of several
    classes: int
    channels: int
    balance: float = 1.0  # 1 when the classes are spread evenly, 0 when one cannot be compared
    randomised: bool = True  # False: no blocks, and an order that does not look random
    fixed_order: bool = False  # there are blocks, but the order inside them does not look random
    constant: bool = False  # no channel ever changed
    bits_by_replicate: tuple[float, ...] = ()  # 0 for one that is not significant by itself

    @property
    def significant(self) -> bool:
        return self.p_value < ALPHA


def assess(trials: Trials, order_alpha: float = ALPHA) -> Assessment:
    """How surely, and by how much, the observations depend on the secret."""
    block = trials.block if trials.block is not None else order.implied_blocks(trials.secret)
    blocks = Blocks(trials.secret, np.zeros(len(trials), np.int32) if block is None else block)
    p_values, amounts = {}, {}
    for view, bins in all_views(trials, block):
        p_values[view] = significance.p_value(blocks, bins)
        amounts[view] = information.estimate(blocks, bins, paired=view.paired)
    leaking = {view: amounts[view] for view, p in p_values.items() if p * len(p_values) < ALPHA}
    worst = _worst(leaking or amounts)
    amount = amounts[worst]
    if leaking and not worst.paired:
        amount = _look_closer(trials, blocks, worst, amount)
    channel = worst.channel if len(trials.channels) > 1 else None
    return Assessment(
        trials=len(trials),
        p_value=min(1.0, len(p_values) * min(p_values.values())),
        bits=amount.bits,
        bits_upper=max(amount.upper, *(each.upper for each in amounts.values())),
        view=worst.describe(trials),
        channel=None if channel is None else trials.channels[channel],
        classes=blocks.classes,
        channels=len(trials.channels),
        balance=blocks.balance,
        randomised=block is not None or order.looks_random(trials.secret),
        fixed_order=block is not None
        and order.p_value_in_blocks(trials.secret, block) < order_alpha,
        constant=bool((trials.observations == trials.observations[0]).all()),
    )


def assess_replicates(replicates: Sequence[Trials]) -> Assessment:
    """For the processes of one row. An attack can work in one and fail in the next."""
    parts = [assess(trials, _ORDER_ALPHA_IN_A_RUN) for trials in replicates]
    by_replicate = tuple(part.bits * part.significant for part in parts)
    if len(parts) == 1:
        return replace(parts[0], bits_by_replicate=by_replicate)
    whole, best = assess(_joined(replicates)), max(parts, key=lambda part: part.bits)
    least = min(part.p_value for part in parts)
    return replace(
        best if best.significant else whole,
        trials=whole.trials,
        p_value=min(1.0, 2 * whole.p_value, 2 * len(parts) * least),
        bits=max(whole.bits, sum(by_replicate) / len(parts)),
        bits_upper=max(part.bits_upper for part in [whole, *parts]),
        fixed_order=any(part.fixed_order for part in parts),
        constant=any(part.constant for part in parts),
        bits_by_replicate=by_replicate,
    )


def _joined(replicates: Sequence[Trials]) -> Trials:
    longest = max(map(len, replicates))
    blocks = [
        index * longest + (np.zeros(len(each), np.int64) if each.block is None else each.block)
        for index, each in enumerate(replicates)
    ]
    return Trials(
        np.concatenate([each.classes[each.secret] for each in replicates]),
        np.concatenate([each.observations for each in replicates]),
        np.concatenate(blocks),
        replicates[0].channels,
    )


def assess_separately(channels: Sequence[Trials]) -> Assessment:
    """For channels that each had trials of their own. `trials` is then the fewest of any."""
    parts = [replace(assess(trials), channel=trials.channels[0]) for trials in channels]
    worst = max(parts, key=lambda part: (part.p_value * len(parts) < ALPHA, part.bits))
    return replace(
        worst,
        trials=min(part.trials for part in parts),
        p_value=min(1.0, len(parts) * min(part.p_value for part in parts)),
        bits_upper=max(part.bits_upper for part in parts),
        view=f"{worst.view}, in channel {worst.channel}",
        channels=len(parts),
        balance=min(part.balance for part in parts),
        randomised=all(part.randomised for part in parts),
        fixed_order=any(part.fixed_order for part in parts),
        constant=all(part.constant for part in parts),
    )


def _worst(amounts: Mapping[View, Information]) -> View:
    """The view with most bits, or a plainer view of its channel that cannot be told from it."""
    top = max(amounts, key=lambda view: amounts[view].bits)
    most = amounts[top]
    margin = min(most.upper - most.bits, most.bits / 10)
    return next(
        view
        for view, amount in amounts.items()
        if view.channel == top.channel and most.bits - amount.bits <= margin
    )


def _look_closer(trials: Trials, blocks: Blocks, view: View, coarse: Information) -> Information:
    """Coarse bins find a leak but cannot show 8 bits, so its size is measured on finer ones."""
    count = min(max(blocks.classes, 32), 256)
    cuts = sorted({*TAIL_CUTS, *(i / count for i in range(1, count))})
    fine = information.estimate(blocks, rebin(trials, view, cuts), leaks=True)
    return fine if fine.bits - coarse.bits > 2 * fine.noise else replace(coarse, upper=fine.upper)
