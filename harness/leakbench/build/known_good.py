# SPDX-License-Identifier: MIT
"""The Debian packages that this release was tested with, to fall back to when newer ones fail."""

import os
import re

from leakbench.errors import BadInput

SNAPSHOT = "20261228T060926Z"
LINUX = "6.12.122-1"  # linux-source in that snapshot
VARIABLE = "LEAKBENCH_SNAPSHOT"
TIMESTAMP = re.compile(r"\d{8}T\d{6}Z")


def snapshot() -> str:
    """A timestamp in Debian's snapshot archive, or a mirror that serves as one."""
    chosen = os.environ.get(VARIABLE) or SNAPSHOT
    if not (TIMESTAMP.fullmatch(chosen) or "://" in chosen):
        raise BadInput(f"{VARIABLE}={chosen}: give a time such as {SNAPSHOT}, or a mirror's URL")
    return chosen
