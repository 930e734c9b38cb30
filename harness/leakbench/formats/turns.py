# SPDX-License-Identifier: MIT
"""The referee's output: two builds of a workload that took turns, over several starts."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from statistics import geometric_mean, median

from leakbench.errors import BadInput
from leakbench.formats import benchmarks
from leakbench.formats.measurement import Entry, Measurement

_SIDE = re.compile(rb"leakbench-side (?:baseline|defended)\n")
_TURNS = re.compile(rb"^turns (\S+) ([\d.e+ -]+)$", re.M)
_CHANCE = 4  # standard errors

_Rounds = list[tuple[float, float]]  # the baseline's time and the defense's


def read(name: str, stdout: bytes, stderr: bytes = b"") -> tuple[list[Entry], list[Entry]]:
    """The baseline's figures and the defense's, with a value for each start."""
    _, *outputs = _SIDE.split(stdout)
    if not outputs or len(outputs) % 2:
        raise BadInput("its output does not hold both sides")
    starts = list(zip(outputs[::2], outputs[1::2], strict=True))
    rounds = [_rounds(*start) for start in starts]
    ratios = {
        metric: _ratio([each[metric] for each in rounds if metric in each])
        for metric in set().union(*rounds)
    }
    before: list[Entry] = []
    after: list[Entry] = []
    for baseline, defended in starts:
        found = benchmarks.read(name, baseline, b"")
        before += found
        after += _by_turns(found, benchmarks.read(name, defended, b""), ratios)
    return before, after


def _rounds(*outputs: bytes) -> dict[str, _Rounds]:
    before, after = (_TURNS.findall(output) for output in outputs)
    names = [name.decode(errors="replace") for name, _ in before]
    if [name for name, _ in before] != [name for name, _ in after] or len({*names}) < len(names):
        raise BadInput("give each time_in_turns a name of its own, and the same on both sides")
    found = {}
    for name, (_, old), (_, new) in zip(names, before, after, strict=True):
        try:
            found[name] = [
                (float(a), float(b)) for a, b in zip(old.split(), new.split(), strict=True)
            ]
            _usual(found[name])
        except (ValueError, ZeroDivisionError):
            raise BadInput(f"a turn of {name} took no time; give it work to do") from None
    return found


def _ratio(starts: list[_Rounds]) -> float:
    if _uneven(starts):
        return _total([each for rounds in starts for each in rounds])
    # Now and then a process is slow from first turn to last, whichever build it runs.
    quarter = len(starts) // 4
    return geometric_mean(sorted(map(_usual, starts))[quarter : len(starts) - quarter])


def _usual(rounds: _Rounds) -> float:
    """The median ratio, which an interruption of either side does not move."""
    return math.exp(median(math.log(new / old) for old, new in rounds))


def _total(rounds: _Rounds) -> float:
    return sum(new for _, new in rounds) / sum(old for old, _ in rounds)


def _uneven(starts: list[_Rounds]) -> bool:
    """Whether a cost comes only now and then, so that the median misses it.

    Interruptions hit each side in proportion to its time, so what they add cancels out.
    """
    beyond = []
    for rounds in starts:
        usual = _usual(rounds)
        beyond += [new / usual - old for old, new in rounds if not math.isclose(new / usual, old)]
    return abs(sum(beyond)) > _CHANCE * math.hypot(*beyond)


def _by_turns(baseline: list[Entry], own: list[Entry], ratios: dict[str, float]) -> Iterator[Entry]:
    """Each side's own median may come from another moment, so the ratio stands in for it."""
    times = {each.metric: each.value for each in baseline if isinstance(each, Measurement)}
    for each in own:
        if isinstance(each, Measurement) and each.metric in ratios.keys() & times.keys():
            each = replace(each, value=times[each.metric] * ratios[each.metric])
        yield each
