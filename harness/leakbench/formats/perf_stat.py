# SPDX-License-Identifier: MIT
"""The report of `perf stat`, or its lines with -x or -j. The cost is the elapsed time."""

import re
from collections.abc import Iterator
from dataclasses import replace

from leakbench.formats.documents import documents
from leakbench.formats.measurement import Entry, Gap, Measurement, cost

_TITLE = re.compile(r"Performance counter stats for (.*?)(?: \(\d+ runs\))?:[ \t]*$", re.M)
_ELAPSED = re.compile(r"(\d+)([.,])(\d+)(?: \+- \S+)? seconds time elapsed")
_COUNT = re.compile(r"(\d[\d.,'\u2019 ]*) (?:(msec|ns|Joules|MiB) )?([A-Za-z]\S*)( [#(].*)?")
# The value, its unit and the event; after the spread of -r, how long and what share it was counted.
_FIELDS = re.compile(
    r"^(\d[\d.]*|<not \w+>)([,;|\t])(\w*)\2([A-Za-z]\S*?)\2(?:[\d.]+%\2)?\d+\2\d+\.\d\d\b", re.M
)
_JSON = '"counter-value"'
SIGNATURE = re.compile(f"Performance counter stats for|{_JSON}|{_FIELDS.pattern}", re.M)
_KILLED = re.compile(
    r"^\S+: (Segmentation fault|Aborted|Killed|Illegal instruction|Bus error|Terminated|Interrupt"
    r"|Floating point exception|Broken pipe)",
    re.M,
)
_COSTS = ("duration_time", "task-clock", "cpu-clock", "cycles", "cpu-cycles")  # the best first


def read(text: str) -> Iterator[Entry]:
    if killed := _KILLED.search(text):
        yield Gap("elapsed", f"the command did not finish ({killed[0]}); mend it and run it again")
        return
    _, *parts = _TITLE.split(text)
    for index, (title, report) in enumerate(zip(parts[::2], parts[1::2], strict=True), 1):
        for each in _report(title.strip("'"), re.sub(r"[^\S\n]+", " ", report)):
            # With --append, each report is a process of its own.
            if isinstance(each, Measurement) and len(parts) > 2:
                each = replace(each, process=index)
            yield each
    if not parts:
        yield from _lines(text)


def _report(command: str, report: str) -> Iterator[Entry]:
    if not (elapsed := _ELAPSED.search(report)):
        yield Gap(command, "the report is cut short; give all of perf's output, with 2>&1 or -o")
        return
    yield cost(command, f"{elapsed[1]}.{elapsed[3]}", "s")
    # Counts are grouped by the user's locale, whose decimal mark the elapsed time shows.
    for line in report[: elapsed.start()].splitlines():
        if count := _COUNT.fullmatch(line.strip()):
            value = re.sub(rf"[^\d{elapsed[2]}]", "", count[1]).replace(",", ".")
            if value.strip("0."):
                yield cost(f"{command} {count[3]}", value, count[2] or "", detail=True)


def _lines(text: str) -> Iterator[Entry]:
    """These name no command, and have the elapsed time only as the event `duration_time`."""
    counts = [(found[4], found[1], found[3]) for found in _FIELDS.finditer(text)]
    for _, line in documents(text) if _JSON in text else []:
        if line.keys().isdisjoint(("interval", "cpu", "core", "socket", "die", "node", "thread")):
            event, value, unit = (str(line.get(k, "")) for k in ("event", "counter-value", "unit"))
            counts.append((event, value, unit))
    counts = [each for each in counts if each[1][:1].isdigit() and each[1].strip("0.")]
    events = [event.partition(":")[0] for event, _, _ in counts]
    best = next((name for name in _COSTS if name in events), None)
    if counts and not best:
        yield Gap("elapsed", "no time was counted; add `-e duration_time` to perf stat")
    for name, (event, value, unit) in zip(events, counts, strict=True):
        yield cost(event, value, unit, detail=name != best)
