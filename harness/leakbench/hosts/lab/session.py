# SPDX-License-Identifier: MIT
"""Sole use of a lab host, for one run, across dropped connections and reboots.

A lock that lives in a connection ends at the first reboot. So the host keeps a lease, which every
command checks and renews. It counts in the host's uptime, because a Pi has no clock.
"""

import sys
import time
from pathlib import Path
from shlex import quote

from leakbench.errors import LeakbenchError
from leakbench.hosts.base import Completed, HostLost
from leakbench.hosts.lab import owner
from leakbench.hosts.lab.ssh import BOOT_ID, Connection

STATE = "/var/lib/leakbench"
VOLATILE = "/run/leakbench"
SLACK_SECONDS = 600
_TAKEN, _REBOOTED = 75, 76
_POLL_SECONDS = 5

# The reservation on disk stands in for the lease from a reboot until its owner's first command.
_GUARD = f"""
read boot < {BOOT_ID}; read now idle < /proc/uptime; now=${{now%.*}}
[ "$boot" = "${{expected:-$boot}}" ] || exit {_REBOOTED}
{{
    flock 9
    held=0
    if [ -e {VOLATILE}.lease ]; then read held of holder < {VOLATILE}.lease; fi
    if [ "$of" != "$boot" ]; then
        held=0
        if [ -e {STATE}/reservation ]; then read held holder < {STATE}/reservation; fi
    fi
    if [ "$now" -lt "${{held:-0}}" ] && [ "$holder" != "$us" ] && [ "$holder" != "$dead" ]; then
        echo "$holder"
        exit {_TAKEN}
    fi
    echo "$((now + seconds)) $boot $us" > {VOLATILE}.lease
    [ ! -e {STATE}/reservation ] || rm -f {STATE}/reservation
}} 9> {VOLATILE}.lock
set -e
"""


class InUse(LeakbenchError):
    """Another run holds the lease."""


class Session:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.host = connection.host
        self.boot_id = ""
        self._owner = owner.current()

    def _guarded(self, script: str, timeout: float, dead: str = "") -> str:
        return (
            f"us={quote(self._owner)} dead={quote(dead)} expected={self.boot_id} "
            f"seconds={int(timeout) + SLACK_SECONDS}{_GUARD}{script}"
        )

    def acquire(self, *, wait: bool = True, force: bool = False) -> None:
        dead, announced = "", False
        self.boot_id = ""
        while True:
            done = self.connection.persist(self._guarded('echo "$boot"', 0, dead))
            if done.status != _TAKEN:
                self.boot_id = self._output(done, "taking the lock")
                return
            holder = done.stdout.decode(errors="replace").strip()
            busy = f"{self.host.name} is in use by {holder.rpartition(' ')[0]}"
            if force or owner.is_dead(holder):
                dead = holder
            elif not wait:
                raise InUse(f"{busy}; wait for that run, or if it is dead use --force")
            else:
                if not announced:
                    print(f"waiting: {busy}", file=sys.stderr, flush=True)
                announced = True
                time.sleep(_POLL_SECONDS)

    def release(self) -> None:
        self.connection.shell(self._guarded(f"rm -f {VOLATILE}.lease", 0))

    def reserve(self, seconds: float) -> str:
        """A script that keeps the host ours for the first `seconds` of its next boot."""
        return f'mkdir -p {STATE}; echo "{int(seconds)} $us" > {STATE}/reservation\n'

    def attempt(self, script: str, *, timeout: float = 300, stdin: Path | None = None) -> Completed:
        """Run a script, under `set -e`, that may safely run twice."""
        done = self.connection.persist(self._guarded(script, timeout), timeout=timeout, stdin=stdin)
        if done.status == _REBOOTED:
            raise HostLost(f"{self.host.name} rebooted by itself; its kernel may have panicked")
        if done.status == _TAKEN:
            raise HostLost(f"another run has taken {self.host.name}; run again when it is done")
        return done

    def do(self, what: str, script: str, *, timeout: float = 300, stdin: Path | None = None) -> str:
        return self._output(self.attempt(script, timeout=timeout, stdin=stdin), what)

    def _output(self, done: Completed, what: str) -> str:
        if done.status:
            said = done.stderr.decode(errors="replace").strip()
            if "No space left" in said:
                cause = "a disk is full; free some space there, and the same command resumes"
            else:
                cause = said.splitlines()[-1] if said else f"status {done.status}"
            raise LeakbenchError(f"{what} on {self.host.name} failed: {cause}")
        return done.stdout.decode(errors="replace").strip()
