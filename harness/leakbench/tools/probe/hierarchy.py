# SPDX-License-Identifier: MIT
"""Cache levels, from the plateaus of latency against working-set size."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import median

from leakbench.tools.probe.findings import CacheLevel, Hierarchy

SMALLEST_KIB = 4
# Just past a cache, part of what a prefetcher guesses is still there when the chase comes by.
AT_LEAST_KIB = 8 * 1024
LARGEST_KIB = 256 * 1024
STEPS = 4  # sizes in each doubling, and the fewest that make a plateau
_FLAT = 1.25  # the most that latency grows along a plateau
_APART = 1.8  # the least that it grows between levels; running out of TLB entries adds less
_WIDEST_EDGE = 4
_NEAR_MEMORY = 0.75  # of the extra time that a flushed line takes
_DIGITS = 4  # a hit in L1 can be a tenth of a tick

Sweep = Mapping[int, float]


def sweep(chase: Callable[[Sequence[int]], Sweep], miss_penalty: float, earlier: Sweep) -> Sweep:
    """Time ever larger working sets, until a whole doubling comes from memory.

    Where an `earlier` sweep was faster, it was less disturbed, and its time stands.
    """
    latencies: dict[int, float] = {}
    low = SMALLEST_KIB
    while low < (AT_LEAST_KIB if _ends_in_memory(latencies, miss_penalty) else LARGEST_KIB):
        times = chase([low + low * step // STEPS for step in range(1, STEPS + 1)])
        latencies |= {size: min(time, earlier.get(size, time)) for size, time in times.items()}
        low *= 2
    return {**earlier, **latencies}


def levels(latencies: Sweep, miss_penalty: float) -> Hierarchy:
    sizes = sorted(latencies)
    # Disturbance only adds time, and a larger working set is never faster.
    floors = accumulate((latencies[size] for size in reversed(sizes)), min)
    curve = dict(zip(sizes, reversed(list(floors)), strict=True))
    in_memory = _ends_in_memory(curve, miss_penalty)
    plateaus = _plateaus(curve, in_memory)
    return Hierarchy(
        caches=[_cache(curve, own, beyond) for own, beyond in pairwise(plateaus)],
        memory_latency=round(_height(curve, sizes[-STEPS:]), _DIGITS) if in_memory else None,
        sweep={size: round(latencies[size], _DIGITS) for size in sizes},
    )


def _ends_in_memory(latencies: Sweep, miss_penalty: float) -> bool:
    last = [latencies[size] for size in sorted(latencies)[-STEPS:]]
    return bool(last) and 0 < _NEAR_MEMORY * miss_penalty <= min(last)


def _height(curve: Sweep, sizes: Sequence[int]) -> float:
    return median(curve[size] for size in sizes)


def _plateaus(curve: Sweep, in_memory: bool) -> list[list[int]]:
    sizes = list(curve)
    memory = sizes[-STEPS:] if in_memory else []
    left = sizes[: len(sizes) - len(memory)]
    flats = []
    while left:
        flat = [size for size in left if curve[size] <= _FLAT * curve[left[0]]]
        if len(flat) >= STEPS:
            flats.append(flat)
        left = left[len(flat) if len(flat) >= STEPS else 1 :]
    plateaus: list[list[int]] = []
    for flat in filter(None, [*flats, memory]):
        if plateaus and _height(curve, flat) < _APART * _height(curve, plateaus[-1]):
            plateaus[-1] += flat
        else:
            plateaus.append(flat)
    return plateaus


def _cache(curve: Sweep, own: Sequence[int], beyond: Sequence[int]) -> CacheLevel:
    """A cache's size is the largest working set of which it serves most loads."""
    latency, slower = _height(curve, own), _height(curve, beyond)

    def missed(size: int) -> float:
        return (curve[size] - latency) / (slower - latency)

    low = max(size for size in curve if missed(size) < 0.2)
    high = min(size for size in curve if missed(size) > 0.8)
    half = max(size for size in curve if missed(size) < 0.5)
    return CacheLevel(
        size_kib=half if high <= _WIDEST_EDGE * low else None,
        edge_kib=(low, high),
        latency=round(latency, _DIGITS),
    )
