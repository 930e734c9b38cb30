# SPDX-License-Identifier: MIT
"""What a unit measures, how large it is, and whether more of it is better."""

import re
import unicodedata
from dataclasses import dataclass

_TIMES = {
    1e-12: "ps",
    1e-9: "ns nsec nanosecond",
    1e-6: "us usec \N{GREEK SMALL LETTER MU}s microsecond",
    1e-3: "ms msec millisecond",
    1: "s sec second",
    60: "min minute",
    3600: "h hr hour",
}
_SECONDS = {name: size for size, names in _TIMES.items() for name in names.split()}
# Not KB or MB, which are powers of 1,000 to one tool and of 1,024 to the next.
_BYTES = {"B": 1, "byte": 1, "bytes": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
_RATE = re.compile(r"[kmgt]?(hz|bps|i?ops|flops|w?ips)|[a-z]ps|lpm", re.I)


@dataclass(frozen=True)
class Unit:
    kind: str  # units of one kind convert into each other
    size: float = 1
    higher_is_better: bool | None = None  # None if the unit does not tell


def unit_of(text: str) -> Unit:
    text = unicodedata.normalize("NFKC", text).strip()
    if inverse := re.fullmatch(r"1/\(([^()]{0,60})\)", text):  # as `import` writes a rate
        inner = unit_of(inverse[1])
        return Unit(f"1/({inner.kind})", 1 / inner.size, False)
    top, slash, bottom = (part.strip() for part in text.replace(" per ", "/").partition("/"))
    if slash:
        above, below = _simple(top), _simple(bottom)
        better = None
        if (above.kind == "s") != (below.kind == "s"):
            better = below.kind == "s"
        return Unit(f"{above.kind}/{below.kind}", above.size / below.size, better)
    return _simple(text)


def _simple(text: str) -> Unit:
    for name in (text.lower(), text.lower().removesuffix("s") if len(text) > 3 else ""):
        if name in _SECONDS:
            return Unit("s", _SECONDS[name], False)
    if text in _BYTES:
        return Unit("B", _BYTES[text])
    return Unit(text, 1, True if _RATE.fullmatch(text) else None)
