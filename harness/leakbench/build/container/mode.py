# SPDX-License-Identifier: MIT
"""Whether the system that we run on may serve as the Debian root."""

from __future__ import annotations  # preflight imports this on old Pythons

import os
from pathlib import Path

VARIABLE = "LEAKBENCH_SANDBOX"
# Only the Containerfile makes this file, so a variable that strays onto a real machine is harmless.
MARKER = Path("/etc/leakbench-container")
OS_RELEASE = Path("/etc/os-release")
SUITE = "trixie"


def requested() -> bool:
    return os.environ.get(VARIABLE, "") not in ("", "bwrap")


def refusal() -> str:
    """Why the requested mode must stay off, with the fix. Empty if it may be used."""
    if os.environ.get(VARIABLE) != "none":
        return f"{VARIABLE} must be 'bwrap' or 'none', not {os.environ.get(VARIABLE)!r}"
    mode = f"{VARIABLE}=none"
    if not MARKER.is_file():
        return (
            f"{mode} installs packages into the system that it runs on, and this is not "
            f"leakbench's container image; unset {VARIABLE}"
        )
    if f"VERSION_CODENAME={SUITE}" not in OS_RELEASE.read_text().splitlines():
        return f"{mode} needs Debian 13; build the image from debian:13"
    if os.geteuid():
        return f"{mode} needs to be root inside the container; start it without --user"
    if os.environ.get("LEAKBENCH_MIRROR"):
        return f"{mode} uses the image's own apt sources; change those, and unset LEAKBENCH_MIRROR"
    return ""
