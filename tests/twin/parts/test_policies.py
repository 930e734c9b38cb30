# SPDX-License-Identifier: MIT
"""Each replacement policy, index and inclusion against a plain one, on random traces."""

import random

import pytest
from scipy import stats

pytestmark = pytest.mark.toolchain
L1, L2, LLC, MEMORY = range(4)
PQR_ASSOC, L3_MASK = 0xC8F, 0xC90


class Lru:
    def __init__(self, ways):
        self.order = [*range(ways)]

    def use(self, way, hit):
        self.order.remove(way)
        self.order.append(way)

    def victim(self, empty):
        return empty[0] if empty else self.order[0]


class Tree:
    def __init__(self, ways, empty_first=1):
        self.ways, self.empty_first, self.bits = ways, empty_first, [0] * ways

    def use(self, way, hit):
        node = self.ways + way
        while node > 1:
            self.bits[node // 2] = 1 - node % 2
            node //= 2

    def victim(self, empty):
        node = 1
        while node < self.ways:
            node = 2 * node + self.bits[node]
        return empty[0] if empty and self.empty_first else node - self.ways


class Ages:
    def __init__(self, ways, hit_3=1, hit_2=1, fill=1, empty_last=0, spares_used=0):
        self.ages, self.after_hit, self.fill = [3] * ways, [0, 0, hit_2, hit_3], fill
        self.empty_last, self.spares_used = empty_last, spares_used

    def use(self, way, hit):
        self.ages[way] = self.after_hit[self.ages[way]] if hit else self.fill
        ageing = [each for each in range(len(self.ages)) if each != way or not self.spares_used]
        while all(self.ages[each] < 3 for each in ageing):
            for each in ageing:
                self.ages[each] += 1

    def victim(self, empty):
        return empty[-self.empty_last] if empty else self.ages.index(3)


def one_set(ways, **more):
    return {"l1d": {"size_kib": ways, "ways": ways, **more}}  # of 16 sets


@pytest.mark.parametrize(
    ("part", "plain", "numbers"),
    [
        ("lru", Lru, {}),
        ("plru", Tree, {}),
        ("plru", Tree, {"empty_first": 0}),
        ("qlru", Ages, {}),
        ("qlru", Ages, {"hit_3": 0, "hit_2": 0, "empty_last": 1, "spares_used": 1}),
        ("qlru", Ages, {"hit_3": 2, "fill": 2}),
    ],
)
@pytest.mark.parametrize("ways", [4, 16])
def test_a_policy_agrees_with_a_plain_one(replay, part, plain, numbers, ways):
    chance = random.Random(ways)
    trace = [
        (chance.choice("llllllsssf"), 0, 16 * chance.randrange(2 * ways)) for _ in range(20000)
    ]
    policy, lines, expected = plain(ways, **numbers), [None] * ways, []
    for operation, _, line in trace:
        if operation == "f":
            lines = [None if each == line else each for each in lines]
            continue
        expected.append(hit := line in lines)
        if not hit:
            lines[policy.victim([way for way in range(ways) if lines[way] is None])] = line
        policy.use(lines.index(line), hit)
    found = replay(one_set(ways, replacement={"part": part, **numbers}), trace)
    assert [level == L1 for level in found] == expected


@pytest.mark.parametrize("empty_first", [0, 1])
def test_random_replacement_takes_each_way_alike(replay, empty_first):
    machine = one_set(4, replacement={"part": "random", "empty_first": empty_first})
    one = [("a", 0), *(("l", 0, 16 * line) for line in range(5))]
    one += [("?", 0, 16 * line) for line in range(4)]
    machine["llc"] = {"size_kib": 256}
    found = replay(machine, one * 4000)
    for line in range(4):
        kept = sum(level == L1 for level in found[5 + line :: 9])
        chance = 3 / 4 if empty_first else (3 / 4) ** (4 - line)
        assert stats.binomtest(kept, 4000, chance).pvalue > 1e-4
    assert replay(machine, one * 50, seed=2) != found[:450]


@pytest.mark.parametrize("part", ["lru", "plru", "qlru", "random"])
def test_no_policy_fills_outside_a_mask(replay, part):
    machine = {"llc": {"size_kib": 320, "ways": 20, "replacement": part}, "parts": {"cat": {}}}
    trace = [("w", 0, L3_MASK, 0x00003), ("w", 0, L3_MASK + 1, 0xFFFFC)]
    trace += [("w", 1, PQR_ASSOC, 1 << 32), ("l", 0, 0)]
    trace += [("l", 1, 256 * line) for line in range(1, 200)] + [("?", 0, 0), ("?", 1, 256)]
    assert replay(machine, trace, cpus=2)[-2:] == [L1, MEMORY]


def conflicts(replay, llc, lines, seed=1):
    """Those of `lines` that push line 0 out of a direct-mapped LLC."""
    trace = [each for line in lines for each in (("l", 0, 0), ("l", 0, line), ("?", 0, 0))]
    found = replay({"llc": {"size_kib": 4, "ways": 1, **llc}}, trace, seed=seed)
    return [line for line, level in zip(lines, found[2::3], strict=True) if level == MEMORY]


def test_a_key_decides_which_lines_conflict(replay):
    lines, fixed = range(1, 6400), {"index": {"part": "keyed", "period": 0}}
    assert conflicts(replay, {}, lines) == [*range(64, 6400, 64)]
    first, other = conflicts(replay, fixed, lines), conflicts(replay, fixed, lines, seed=2)
    assert 60 < len(first) < 140 and len({*first} & {*other}) < 10
    assert conflicts(replay, fixed, first) == first
    moving = {"index": {"part": "keyed", "period": 1}}
    assert len(conflicts(replay, moving, first * 4)) < len(first)


def test_a_new_key_moves_lines_and_keeps_them(replay):
    llc = {"size_kib": 64, "index": {"part": "keyed", "period": 1}}
    small = {"size_kib": 1, "ways": 2}
    trace = [("l", 0, line) for line in range(200)] * 30  # more than five keys
    assert MEMORY not in replay({"llc": llc, "l1d": small, "l2": small}, trace)[200:]


@pytest.mark.parametrize(("inclusion", "kept"), [("inclusive", MEMORY), ("non-inclusive", L1)])
def test_only_an_inclusive_llc_takes_lines_from_another_core(replay, inclusion, kept):
    trace = [("l", 0, 0), *(("l", 1, 8192 * line) for line in range(1, 17)), ("?", 0, 0)]
    assert replay({"llc": {"inclusion": inclusion}}, trace, cpus=2)[-1] == kept


@pytest.mark.parametrize(
    "llc",
    [
        {"inclusion": "non-inclusive"},
        {"index": {"part": "keyed", "period": 1}},
        {"index": {"part": "keyed", "period": 1, "skews": 4}, "replacement": "random"},
        {"index": {"part": "keyed", "period": 1, "skews": 2}, "inclusion": "non-inclusive"},
    ],
)
def test_stores_and_flushes_reach_every_core(replay, llc):
    chance, trace, checks = random.Random(1), [], []
    for _ in range(5000):
        cpu, line = chance.randrange(3), chance.randrange(100)
        operation = chance.choices("lsfa", [60, 30, 9, 1])[0]
        trace += [(operation, cpu, line), ("?", (cpu + 1) % 3, line)]
        checks += [range(4)] * (operation in "ls")
        checks.append({"l": range(4), "s": (LLC, MEMORY)}.get(operation, (MEMORY,)))
    found = replay({"llc": {"size_kib": 2, "ways": 4, **llc}}, trace, cpus=3)
    assert all(level in allowed for level, allowed in zip(found, checks, strict=True))
    assert {L1, LLC, MEMORY} <= {*found}
