# SPDX-License-Identifier: MIT
"""What Python concludes from observations whose truth is known."""

import random

import pytest

from leakbench.tools.probe import hierarchy, timer
from leakbench.tools.probe.prefetchers import Times, identify
from leakbench.tools.probe.walks import LINE_BYTES, WALKS

CACHES = {48: 5, 1280: 15, 12288: 60}
MEMORY = 300


def latency(kib):
    return next((time for size, time in CACHES.items() if kib <= size), MEMORY)


def levels(*passes, penalty=MEMORY):
    seen = {}
    for curve in passes:
        seen = hierarchy.sweep(lambda sizes, f=curve: {s: f(s) for s in sizes}, penalty, seen)
    return hierarchy.levels(seen, penalty)


def caches(found):
    return {cache.size_kib: cache.latency for cache in found.caches}


def test_sizes_need_not_be_powers_of_two():
    found = levels(latency)
    assert caches(found) == CACHES
    assert found.memory_latency == MEMORY
    assert max(found.sweep) == 32768


def test_a_disturbed_stretch_is_not_a_level():
    assert caches(levels(lambda kib: 40 if 130 < kib < 400 else latency(kib))) == CACHES


def test_a_crowded_pass_does_not_shrink_a_cache():
    def crowded(kib):
        return MEMORY if kib > 8192 else latency(kib)

    assert 8192 in caches(levels(crowded))
    assert caches(levels(crowded, latency, crowded)) == CACHES


def test_running_out_of_tlb_entries_is_not_a_level():
    found = levels(lambda kib: latency(kib) + 7 * (kib > 256))
    assert [cache.size_kib for cache in found.caches] == list(CACHES)


def test_a_long_slope_names_no_size():
    found = levels(lambda kib: min(MEMORY, 5 * max(1, kib / 32) ** 0.6))
    assert [cache.size_kib for cache in found.caches] == [None]


def test_memory_is_unclear_if_the_sweep_never_gets_there():
    found = levels(lambda kib: min(latency(kib), 60))
    assert found.memory_latency is None
    assert list(caches(found)) == [48, 1280]


@pytest.mark.parametrize("step", [1, 2, 24.5, 36])
def test_timer_step(step):
    starts = random.Random(1)
    intervals = []
    for delay in range(60, 600):
        start = starts.uniform(0, 1e6)
        intervals.append(int((start + delay) // step * step) - int(start // step * step))
    assert timer.step([*intervals, 9000, 70001]) == pytest.approx(step, abs=0.5)


def test_a_timer_that_stands_still_has_no_step():
    assert timer.step([0] * 100) is None


def trials(cached):
    hits = round(400 * cached)
    return [50] * hits + [300] * (400 - hits)


@pytest.mark.parametrize(
    ("hit", "miss", "target", "control", "verdict"),
    [
        (1, 0, 1, 0, "found"),
        (0.9, 0.02, 0.5, 0.02, "found"),
        (1, 0, 0.02, 0, "not found"),
        (1, 0, 0.15, 0, "unclear"),
        (1, 0, 1, 0.5, "unclear"),
        (0, 0, 0, 0, "unclear"),  # nothing looks cached
        (1, 1, 1, 0, "unclear"),  # the flush does nothing
        (1, 0.3, 0, 0, "unclear"),
    ],
)
def test_verdicts(hit, miss, target, control, verdict):
    times = Times(trials(hit), trials(miss), [trials(target)], [trials(control)])
    assert identify([times]).verdict == verdict


# Idealised prefetchers, greedier than the twin's: the lines that each fetches during a walk.
def lines(offsets):
    return [offset // LINE_BYTES for offset in offsets]


def stride(walk, sign):
    loads = lines(walk.loads)
    runs = zip(loads, loads[1:], loads[2:], strict=False)
    steady = [(c, c - b) for a, b, c in runs if c - b == b - a and (c - b) * sign > 0]
    return {line + step * ahead for line, step in steady for ahead in range(1, 5)}


def stream(walk, sign):
    loads = lines(walk.loads)
    moving = len(loads) > 2 and (loads[-1] - loads[0]) * sign > 0
    return {loads[-1] + sign * ahead for ahead in range(1, 21)} if moving else set()


def sms(walk):
    """Replays, in regions of 2 KiB, what followed the first load in the lesson or the walk."""
    touched = {line // 32 for line in lines(walk.loads)}
    learnt = {line % 32 for line in lines(walk.lesson or walk.loads)}
    return {region * 32 + line for region in touched for line in learnt}


def around(*steps):
    return lambda walk: {line + step for line in lines(walk.loads) for step in steps}


@pytest.mark.parametrize(
    ("fetch", "expected"),
    [
        (lambda walk: stride(walk, 1), {"stride-up"}),
        (lambda walk: stride(walk, -1), {"stride-down"}),
        (lambda walk: stream(walk, 1), {"stream-up"}),
        (lambda walk: stream(walk, -1), {"stream-down"}),
        (sms, {"sms"}),
        (lambda walk: {line ^ 1 for line in lines(walk.loads)}, {"adjacent-line"}),
        (around(1), {"next-line"}),
        (around(1, 2, 3), {"next-line"}),
        (around(-1, 1), {"next-line"}),
        (lambda walk: set(range(64)), set()),
    ],
)
def test_no_prefetcher_passes_for_another(fetch, expected):
    def observe(walk):
        cached = fetch(walk) | set(lines(walk.loads))
        timed = [[trials(at in cached) for at in lines(o)] for o in (walk.targets, walk.controls)]
        return Times(trials(1), trials(0), *timed)

    found = {name: identify([observe(walk) for walk in walks]) for name, walks in WALKS.items()}
    assert {name for name, each in found.items() if each.verdict == "found"} == expected
