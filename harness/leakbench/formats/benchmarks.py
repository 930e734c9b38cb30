# SPDX-License-Identifier: MIT
"""The formats that a workload may name as its `output`, and that `leakbench import` reads."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from leakbench.errors import BadInput
from leakbench.formats import (
    ab,
    fetchbench,
    google_benchmark,
    hyperfine,
    lmbench,
    mastik,
    metrics,
    perf_stat,
    pyperf,
    redis,
    spec,
    unixbench,
    wrk,
)
from leakbench.formats.measurement import Entry, Gap

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_MOST_REASONS = 3


# Each has `read`, and a SIGNATURE that is found in its format's output and in no other's.
READERS = {
    "ab": ab,
    "fetchbench": fetchbench,
    "google-benchmark": google_benchmark,
    "hyperfine": hyperfine,
    "lmbench": lmbench,
    "mastik": mastik,
    "metrics": metrics,
    "perf-stat": perf_stat,
    "pyperf": pyperf,
    "redis-benchmark": redis,
    "spec": spec,
    "unixbench": unixbench,
    "wrk": wrk,
}
# With those that the content cannot tell.
FORMATS: dict[str, Callable[[str], Iterable[Entry]]] = {
    **{name: reader.read for name, reader in READERS.items()},
    **{name: partial(lmbench.read_unheaded, name) for name in lmbench.UNHEADED},
    "wrk2": partial(wrk.read, paced=True),
}


def detect(text: str) -> str:
    text = _COLOUR.sub("", text)
    names = [name for name, reader in READERS.items() if reader.SIGNATURE.search(text)]
    if len(names) > 1:
        raise BadInput(f"it looks like {' and '.join(names)} output; choose one with --format")
    if not names and lmbench.is_unheaded(text):
        raise BadInput(f"it is not recognisable; if it is lmbench's, {lmbench.UNNAMED}")
    if not names:
        raise BadInput(
            f"it is not recognisable as output of {', '.join(READERS)}; "
            "give the program's whole output, or name its --format"
        )
    return names[0]


def parse(name: str, text: str) -> list[Entry]:
    """All that the text holds, which must be more than failures."""
    found: list[Entry] = list(FORMATS[name](_COLOUR.sub("", text)))
    if not found:
        raise BadInput(f"its output holds no {name} result")
    gaps = [f"{each.metric}: {each.reason}" for each in found if isinstance(each, Gap)]
    if len(gaps) == len(found):
        reasons = list(dict.fromkeys(gaps))
        more = [f"and {len(reasons) - _MOST_REASONS} more"] * (len(reasons) > _MOST_REASONS)
        raise BadInput("no figure for " + "; ".join([*reasons[:_MOST_REASONS], *more]))
    return found


def read(name: str, stdout: bytes, stderr: bytes) -> list[Entry]:
    """What a workload's output gives to the summary."""
    found = parse(name, (stdout + b"\n" + stderr).decode(errors="replace"))
    return [each for each in found if isinstance(each, Gap) or not each.detail]
