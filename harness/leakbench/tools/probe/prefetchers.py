# SPDX-License-Identifier: MIT
"""Whether a prefetcher exists, from the times of lines after its walks."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import median

from leakbench.tools.probe.findings import Prefetcher, Verdict

_Z = 3.29  # a two-sided 99.9% interval
_RARELY = 0.1
_OFTEN = 0.25


@dataclass(frozen=True)
class Times:
    """One walk's trials. `hit` is a line that it loaded, and `miss` one in a page with no walk."""

    hit: Sequence[int]
    miss: Sequence[int]
    targets: Sequence[Sequence[int]]
    controls: Sequence[Sequence[int]]

    def __add__(self, other: "Times") -> "Times":
        return Times(
            [*self.hit, *other.hit],
            [*self.miss, *other.miss],
            [[*ours, *theirs] for ours, theirs in zip(self.targets, other.targets, strict=True)],
            [[*ours, *theirs] for ours, theirs in zip(self.controls, other.controls, strict=True)],
        )

    @property
    def miss_penalty(self) -> float:
        return median(self.miss) - median(self.hit)

    def cached(self, times: Sequence[int]) -> "Share":
        threshold = median(self.hit) + self.miss_penalty / 2
        return Share(sum(time < threshold for time in times) / len(times), len(times))

    @property
    def calibrated(self) -> bool:
        return self.cached(self.miss).rare and self.cached(self.hit).bounds[0] > 0.5


@dataclass(frozen=True)
class Share:
    value: float
    trials: int

    @property
    def bounds(self) -> tuple[float, float]:
        """Wilson's score interval."""
        weight = _Z**2 / self.trials
        centre = self.value + weight / 2
        margin = sqrt(weight * self.value * (1 - self.value) + weight**2 / 4)
        return (centre - margin) / (1 + weight), (centre + margin) / (1 + weight)

    @property
    def rare(self) -> bool:
        return self.bounds[1] < _RARELY

    @property
    def frequent(self) -> bool:
        return self.bounds[0] > _OFTEN


def identify(walks: Sequence[Times]) -> Prefetcher:
    if not all(walk.calibrated for walk in walks):
        return Prefetcher(verdict="unclear", reason="the timer does not tell hits from misses")
    targets = [walk.cached(times) for walk in walks for times in walk.targets]
    controls = [walk.cached(times) for walk in walks for times in walk.controls]
    verdict, reason = _judge(targets, controls)
    return Prefetcher(
        verdict=verdict,
        reason=reason,
        targets=[round(share.value, 3) for share in targets],
        controls=[round(share.value, 3) for share in controls],
    )


def _judge(targets: Sequence[Share], controls: Sequence[Share]) -> tuple[Verdict, str]:
    if any(share.rare for share in targets):
        return "not found", "a target stayed in memory"
    if not all(share.frequent for share in targets):
        return "unclear", "a target was fetched only now and then"
    if not all(share.rare for share in controls):
        return "unclear", "a control was fetched too, so this may be another kind"
    return "found", "targets were fetched, and controls were not"
