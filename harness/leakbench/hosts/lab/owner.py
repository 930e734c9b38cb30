# SPDX-License-Identifier: MIT
"""Who a run is, in a form that its steps inherit and that another run can check."""

import os
import platform
import pwd
import re
from pathlib import Path

from leakbench.hosts.lab.ssh import BOOT_ID

_VARIABLE = "LEAKBENCH_RUN"


def _process(pid: int) -> str:
    started = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]
    return f"{_here()}/{pid}/{started}"


def _here() -> str:
    """A process id means something only in one boot and one namespace."""
    return f"{Path(BOOT_ID).read_text()[:8]}-{Path('/proc/self/ns/pid').stat().st_ino}"


def current() -> str:
    user = pwd.getpwuid(os.getuid()).pw_name
    return os.environ.get(_VARIABLE) or f"{user}@{platform.node()} {_process(os.getpid())}"


def environment() -> dict[str, str]:
    """What makes a child process part of this run."""
    return {_VARIABLE: current()}


def is_dead(owner: str) -> bool:
    """True only for a run that was on this machine and has ended."""
    found = re.fullmatch(rf".* ({_here()}/(\d+)/\d+)", owner)
    if not found:
        return False
    try:
        return _process(int(found[2])) != found[1]
    except OSError:
        return True
