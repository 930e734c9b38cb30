# SPDX-License-Identifier: MIT
"""The formats that a workload may name as its `output`, and that `leakbench import` reads."""

import re

from leakbench.errors import BadInput
from leakbench.formats import (
    ab,
    fetchbench,
    lmbench,
    mastik,
    metrics,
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
    "lmbench": lmbench,
    "mastik": mastik,
    "metrics": metrics,
    "pyperf": pyperf,
    "redis-benchmark": redis,
    "spec": spec,
    "unixbench": unixbench,
    "wrk": wrk,
}


def detect(text: str) -> str:
    text = _COLOUR.sub("", text)
    names = [name for name, reader in READERS.items() if reader.SIGNATURE.search(text)]
    if len(names) > 1:
        raise BadInput(f"it looks like {' and '.join(names)} output; choose one with --format")
    if not names:
        raise BadInput(
            f"it is not recognisable as output of {', '.join(READERS)}; "
            "give the program's whole output, or name its --format"
        )
    return names[0]


def parse(name: str, text: str) -> list[Entry]:
    """All that the text holds, which must be more than failures."""
    found: list[Entry] = list(READERS[name].read(_COLOUR.sub("", text)))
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
