# SPDX-License-Identifier: MIT
"""The boot parameters that the rtl knows: those of two Linux series, and its own timing."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from leakbench.errors import Unsupported

# In cycles.
TIMING = {"memory_latency": 25, "call_latency": 0}
# As in supervisor/board.h.
_NAIVE, _LLSF, _CLSF, _NO_FLUSH = range(4)
_FLUSHES = {
    "flush_naive=switch": _NAIVE,
    "flush_naive=entry": _NAIVE,
    "fase=llsf": _LLSF,
    "fase=llsf,entry": _LLSF,
    "fase=clsf": _CLSF,
    "fase=clsf,entry": _CLSF,
}


@dataclass
class Options:
    settings: dict[str, int] = field(
        default_factory=lambda: TIMING | {"flush": _NO_FLUSH, "at_entry": 0}
    )
    status: dict[str, str] = field(default_factory=dict)  # the files of Linux's /sys/kernel

    @classmethod
    def of(cls, boot: Sequence[str]) -> "Options":
        found = cls()
        for word in boot:
            name, _, value = word.partition("=")
            if name in TIMING and value.isdecimal() and int(value) < 2**20:
                found.settings[name] = int(value)
            elif word not in _FLUSHES:
                raise Unsupported(f"the rtl's supervisor does not take the boot parameter {word}")
            elif found.status:
                raise Unsupported("the rtl's supervisor makes one kind of flush at a time")
            else:
                found.settings |= {"flush": _FLUSHES[word], "at_entry": int("entry" in value)}
                found.status[name] = value if name == "fase" else f"{value} scflush"
        return found
