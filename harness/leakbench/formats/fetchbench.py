# SPDX-License-Identifier: MIT
"""FetchBench's `results-*.json` and `trace-*.json`, each after an optional `# file=NAME` line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from leakbench.errors import BadInput
from leakbench.formats.documents import documents
from leakbench.formats.measurement import Finding
from leakbench.formats.notes import notes

SIGNATURE = re.compile(r'"(identification|cache_histogram)"\s*:')
RESULTS = "results-*.json"
_FILE = re.compile(r"^# file=.*?\b(?:results|trace)-(.+)\.json", re.M | re.I)
# A file does not name its test, but a renamed one can still be told by its subtests.
_TESTS = {
    "test_adjacent": "adjacent",
    "replay_existence": "dcreplay",
    "stream_existence": "stream",
    "test_direction": "stride",
    "test_result_same_pc": "sms",
}
# What the driver copies from FetchBench's log. Times are in the unit of its timer.
_CALIBRATION = {
    "hit": "hit time",
    "miss": "miss time",
    "threshold": "hit threshold",
    "noise": "noise threshold",
}
# These draw plots for a person to judge, and their identification is always null.
_PLOTTED = ("parr", "pchase")
_ARRAYS = ("cache_histogram", "prefetch_vector")


def read(text: str) -> Iterator[Finding]:
    for before, document in documents(text):
        name = next(reversed(_FILE.findall(before)), None)
        if "cache_histogram" in document:
            yield from _trace(name or "trace", document)
        elif name in _PLOTTED and document.get("identification", {}) is None:
            yield Finding(f"{name} identified", "not judged")
        else:
            yield from _results(name, document, _calibration(before))


def _calibration(text: str) -> dict[str, int]:
    noted = {key: value.strip() for key, value in notes(text.encode()).items()}
    return {key: int(noted[key]) for key in _CALIBRATION if noted.get(key, "").isdecimal()}


def _results(
    name: str | None, document: dict[str, Any], calibration: dict[str, int]
) -> Iterator[Finding]:
    subtests = document.get("identification")
    if not isinstance(subtests, dict) or not isinstance(subtests.get("identified"), bool):
        raise BadInput(
            "it does not say whether a prefetcher was identified; run FetchBench again, "
            "unless it is from parr or pchase, which never say"
        )
    identified = subtests.pop("identified")
    base = subtests.get("test_base_test")  # both stream and dcreplay have one
    keys = [*subtests, *(base if isinstance(base, dict) else [])]
    name = name or next((_TESTS[key] for key in keys if key in _TESTS), "prefetcher")
    details = list(_leaves(name, subtests))
    # FetchBench counts an adjacent-line pattern that it cannot explain as a prefetcher.
    unclear = Finding(f"{name} adjacent result", "unknown") in details
    # It also answers when its timer cannot tell a hit from a miss.
    if {"hit", "threshold", "miss"} <= calibration.keys():
        unclear |= not calibration["hit"] < calibration["threshold"] < calibration["miss"]
    yield Finding(f"{name} identified", "unclear" if unclear else identified)
    yield from details
    for key, value in calibration.items():
        yield Finding(f"{name} {_CALIBRATION[key]}", value)
    if isinstance(document.get("characteristics"), dict):
        yield from _leaves(name, document["characteristics"])


def _leaves(name: str, value: object) -> Iterator[Finding]:
    if isinstance(value, dict):
        for key, inner in value.items():
            if (key, inner) not in (("status", "completed"), ("success", True)):
                yield from _leaves(f"{name} {key.removeprefix('test_')}", inner)
    elif isinstance(value, bool | int | float | str):
        yield Finding(name, value)
    elif value is not None:
        yield Finding(name, json.dumps(value))


def _trace(name: str, document: dict[str, Any]) -> Iterator[Finding]:
    hits, prefetched = (document.get(key) for key in _ARRAYS)
    if not (isinstance(hits, list) and all(isinstance(count, int) for count in hits)):
        raise BadInput("its cache_histogram is not a list of counts; run FetchBench again")
    yield from _leaves(name, {key: value for key, value in document.items() if key not in _ARRAYS})
    if isinstance(prefetched, list):
        lines = [line for line, judged in enumerate(prefetched) if judged]
        yield Finding(f"{name} prefetched lines", json.dumps(lines))
    for line, count in enumerate(hits):
        yield Finding(f"{name} hits", count, "per 1000", {"line": line}, detail=True)
