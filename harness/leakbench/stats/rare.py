# SPDX-License-Identifier: MIT
"""Rare events, such as bit flips: a count and an exact bound on their rate."""

from dataclasses import dataclass

from scipy import special

from leakbench.errors import BadInput
from leakbench.stats.size import CONFIDENCE


@dataclass(frozen=True)
class RareEvents:
    events: int
    exposure: float  # trials, seconds or whatever the rate is per
    rate_upper: float  # one-sided 95%

    @property
    def rate(self) -> float:
        return self.events / self.exposure

    @property
    def forbids_no_leak(self) -> bool:
        """One event proves that it can happen, however low the rate."""
        return self.events > 0

    def p_value_below(self, other: "RareEvents") -> float:
        """Fisher's exact one-sided test that fewer of our trials show the event."""
        from scipy.stats import hypergeom  # slow to load

        ours, trials = int(self.exposure), int(self.exposure + other.exposure)
        return float(hypergeom.cdf(self.events, trials, self.events + other.events, ours))


def per_trial(events: int, trials: int) -> RareEvents:
    """For trials that each show the event or not: the Clopper-Pearson bound."""
    if trials < 1 or not 0 <= events <= trials:
        raise BadInput(f"{events} events cannot happen in {trials} trials")
    if events == trials:
        return RareEvents(events, trials, 1.0)
    upper = special.betaincinv(events + 1, trials - events, CONFIDENCE)
    return RareEvents(events, trials, float(upper))
