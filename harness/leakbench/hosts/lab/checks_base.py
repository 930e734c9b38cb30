# SPDX-License-Identifier: MIT
"""One line of `doctor` for a lab host."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    """With no fix, all is well. With a fix and nothing blocked, it is a warning."""

    what: str
    found: str
    fix: str = ""
    blocks: Literal["all", "reboot"] | None = None

    def __str__(self) -> str:
        label = "PROBLEM" if self.blocks else "warning" if self.fix else "ok"
        fix = f"\n         {self.fix}" if self.fix else ""
        return f"{label:8} {self.what}: {self.found}{fix}"
