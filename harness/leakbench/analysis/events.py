# SPDX-License-Identifier: MIT
"""The verdict on an attack that counts rare events."""

from collections.abc import Sequence

from leakbench.results.summary import EventCount, LeakageRow
from leakbench.stats import rare
from leakbench.stats.verdict import Control, decide_events


def judge(
    row: LeakageRow,
    name: str,
    counts: Sequence[int],
    control: Control,
    beside: LeakageRow | None = None,
) -> None:
    """Fill in `row` from the events of each trial. `beside` is the row of its control."""
    # Events come in clusters, as in one weak DRAM row, so only whole trials are independent.
    found = rare.per_trial(sum(count > 0 for count in counts), len(counts))
    row.trials = len(counts)
    row.events = EventCount(
        name=name, count=sum(counts), trials_with_any=found.events, rate_upper=found.rate_upper
    )
    theirs = None
    if beside and beside.events:
        theirs = rare.per_trial(beside.events.trials_with_any, beside.trials)
    row.verdict, row.reason = decide_events(found, name, control, theirs)
    if found.events:
        row.reason += f", {sum(counts):,} in all"
