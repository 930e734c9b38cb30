# SPDX-License-Identifier: MIT
"""The boot parameters that the rtl knows: those of two Linux series, and its own timing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import yaml

from leakbench import paths
from leakbench.errors import Unsupported

# In cycles.
TIMING = {"memory_latency": 25, "call_latency": 0}
_NO_FLUSH = 3  # as in supervisor/board.h


@cache
def _flushes() -> dict[str, Any]:
    file = paths.shipped() / "platforms" / "rtl" / "supervisor.yaml"
    return dict(yaml.safe_load(file.read_text()))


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
            elif word not in _flushes():
                raise Unsupported(f"the rtl's supervisor does not take the boot parameter {word}")
            elif found.status:
                raise Unsupported("the rtl's supervisor makes one kind of flush at a time")
            else:
                found.settings |= {key: _flushes()[word][key] for key in ("flush", "at_entry")}
                found.status[name] = _flushes()[word]["status"]
        return found
