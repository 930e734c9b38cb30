# SPDX-License-Identifier: MIT
"""The output of Mastik's capture demos: a sample on each line, a column for each cache set."""

import re
from collections import Counter
from collections.abc import Iterator

from leakbench.errors import BadInput
from leakbench.formats.measurement import Finding
from leakbench.formats.notes import notes

# Rows of integers and nothing else. A narrow table could be anything, unless notes head it.
SIGNATURE = re.compile(
    r"\A\s*+(?:(?:#.*+\s*+)+\d+(?:[ \t]+\d+)*|\d+(?:[ \t]+\d+){7,})[ \t]*$", re.M
)
_SATURATED = 65535
_MOST_WAYS = 32  # no set misses more often than this, and no timed probe is always this fast


def read(text: str) -> Iterator[Finding]:
    rows = _samples(text)
    if not rows:
        return
    columns = [Counter(column) for column in zip(*rows, strict=True)]
    noted = {key: value.strip() for key, value in notes(text.encode()).items()}
    if demo := noted.get("demo"):
        counts = demo.endswith("count")
    else:
        counts = all(v <= _MOST_WAYS or v == _SATURATED for column in columns for v in column)
    unit = "misses" if counts else "cycles"
    # A missed slot reads 0 cycles, but 0 misses is a real count.
    void = (_SATURATED,) if counts else (0, _SATURATED)
    dropped = sum(column.pop(value, 0) for column in columns for value in void)
    means = {index: _mean(column) for index, column in enumerate(columns) if column}
    if not means:
        raise BadInput("every probe in it was missed or saturated; capture again on a quiet core")
    everything: Counter[int] = sum(columns, Counter())
    busiest = max(means, key=means.__getitem__)
    yield Finding("samples", len(rows))
    yield Finding("columns", len(columns))
    # An L3 demo prints the sets that it found, and does not say if those are too few or too many.
    if noted.get("expected-columns", "").isdecimal():
        yield Finding("expected columns", int(noted["expected-columns"]))
    yield Finding("missed or saturated probes", dropped)
    yield Finding("median probe", _median(everything), unit)
    yield Finding("mean probe", _mean(everything), unit)
    yield Finding("highest column", busiest)
    yield Finding("highest column's mean", means[busiest], unit)
    for index, mean in means.items():
        yield Finding("median probe", _median(columns[index]), unit, {"column": index}, detail=True)
        yield Finding("mean probe", mean, unit, {"column": index}, detail=True)


def _samples(text: str) -> list[list[int]]:
    rows: list[list[int]] = []
    for place, line in enumerate(text.splitlines(), 1):
        words = line.split()
        if not words or words[0].startswith("#"):
            continue
        try:
            rows.append(list(map(int, words)))
        except ValueError:
            raise BadInput(f"line {place} is not a row of integers; remove it") from None
        if min(rows[-1]) < 0 or max(rows[-1]) > _SATURATED:
            raise BadInput(f"line {place} has a value outside 0 to {_SATURATED}; remove it")
        if len(words) != len(rows[0]):
            raise BadInput(
                f"line {place} has {len(words)} values and the first sample has {len(rows[0])}; "
                "remove it if the capture was cut short"
            )
    return rows


def _mean(counts: Counter[int]) -> float:
    return sum(value * times for value, times in counts.items()) / counts.total()


def _median(counts: Counter[int]) -> int:
    remaining = counts.total() / 2
    for value in sorted(counts):
        remaining -= counts[value]
        if remaining <= 0:
            break
    return value
