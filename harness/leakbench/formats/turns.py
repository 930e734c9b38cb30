# SPDX-License-Identifier: MIT
"""The referee's output: two builds of a workload that took turns, over several starts."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from leakbench.errors import BadInput
from leakbench.formats import benchmarks
from leakbench.formats.measurement import Entry, Measurement

_SIDE = re.compile(rb"leakbench-side (?:baseline|defended)\n")
_TURNS = re.compile(rb"^turns (\S+) ([\d.e+ -]+)$", re.M)


def read(name: str, stdout: bytes, stderr: bytes = b"") -> tuple[list[Entry], list[Entry]]:
    """The baseline's figures and the defense's, with a value for each start."""
    _, *outputs = _SIDE.split(stdout)
    if not outputs or len(outputs) % 2:
        raise BadInput("its output does not hold both sides")
    before: list[Entry] = []
    after: list[Entry] = []
    for baseline, defended in zip(outputs[::2], outputs[1::2], strict=True):
        found = benchmarks.read(name, baseline, b"")
        before += found
        after += _by_turns(found, benchmarks.read(name, defended, b""), _ratios(baseline, defended))
    return before, after


def _ratios(*outputs: bytes) -> dict[str, float]:
    """The median over the rounds, which an interruption of either side does not move."""
    before, after = (_TURNS.findall(output) for output in outputs)
    names = [name.decode(errors="replace") for name, _ in before]
    if [name for name, _ in before] != [name for name, _ in after] or len({*names}) < len(names):
        raise BadInput("give each time_in_turns a name of its own, and the same on both sides")
    found = {}
    for name, (_, old), (_, new) in zip(names, before, after, strict=True):
        try:
            rounds = zip(old.split(), new.split(), strict=True)
            found[name] = math.exp(median(math.log(float(b) / float(a)) for a, b in rounds))
        except (ValueError, ZeroDivisionError):
            raise BadInput(f"a turn of {name} took no time; give it work to do") from None
    return found


def _by_turns(baseline: list[Entry], own: list[Entry], ratios: dict[str, float]) -> Iterator[Entry]:
    """Each side's own median may come from another moment, so the ratio stands in for it."""
    times = {each.metric: each.value for each in baseline if isinstance(each, Measurement)}
    for each in own:
        if isinstance(each, Measurement) and each.metric in ratios.keys() & times.keys():
            each = replace(each, value=times[each.metric] * ratios[each.metric])
        yield each
