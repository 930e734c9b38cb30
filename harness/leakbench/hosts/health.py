# SPDX-License-Identifier: MIT
"""Whether a host's kernel has complained, after which no result can be trusted."""

import re
from collections import Counter
from dataclasses import dataclass, field

from leakbench.errors import LeakbenchError
from leakbench.hosts.base import Host

# In the order of their bits in /proc/sys/kernel/tainted.
_TAINTS = "PFSRMBUDAWCIOELKXTNJ"
# We write to MSRs, and load modules of our own, which may be unsigned.
_OUR_TAINTS = "SOE"
# Lockdep's reports and RCU's stalls neither taint nor count as warnings.
_REPORTS = "WARNING:|BUG:|UBSAN:|Oops|INFO: .*(stall|blocked for|register non-static)"
# Only root may be able to read the log, and Linux counts warnings since 6.2.
_SCRIPT = f"""export PATH=/usr/sbin:/usr/bin
echo "$(cat /proc/sys/kernel/tainted)"
echo "$(cat /sys/kernel/warn_count)"
dmesg | grep -E '{_REPORTS}'"""


@dataclass(frozen=True)
class _State:
    taint: int = 0
    warnings: int = 0
    reports: Counter[str] = field(default_factory=Counter)


class KernelWatch:
    """Blames each complaint on what ran last. With `since_boot`, the boot's own count too."""

    def __init__(self, host: Host, *, since_boot: bool) -> None:
        self._host = host
        self._seen = _State() if since_boot else self._read()

    def _read(self) -> _State:
        text = self._host.run(_SCRIPT, timeout=60).stdout.decode(errors="replace")
        taint, warnings, *reports = text.splitlines()
        return _State(int(taint or 0), int(warnings or 0), Counter(reports))

    def require_quiet(self) -> None:
        before, self._seen = self._seen, self._read()
        gained = self._seen.taint & ~before.taint
        flags = [
            flag
            for bit, flag in enumerate(_TAINTS)
            if gained >> bit & 1 and flag not in _OUR_TAINTS
        ]
        if reports := self._seen.reports - before.reports:
            said = re.sub(r"^\[[ \d.]+\] ", "", next(iter(reports)))
            raise LeakbenchError(f"the kernel reported: {said}")
        if self._seen.warnings > before.warnings:
            raise LeakbenchError("the kernel gave a warning; read it with dmesg, as root")
        if flags:
            raise LeakbenchError(f"the kernel became tainted ({''.join(flags)}); see its log")
