# SPDX-License-Identifier: MIT
"""Rebooting a lab host into a trial kernel and back, and seeing what came up."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from shlex import quote

from leakbench.errors import LeakbenchError
from leakbench.hosts.base import HostLost
from leakbench.hosts.lab import scheduled, watchdogs
from leakbench.hosts.lab.loaders import Entry, Loader
from leakbench.hosts.lab.session import SLACK_SECONDS, VOLATILE, Session
from leakbench.hosts.lab.ssh import BOOT_ID

TRIAL = "leakbench.trial"  # a dotted name, which the kernel does not hand to init
_PAUSE_SECONDS = 2
_REFUSAL = f"{VOLATILE}/refusal"


class DidNotBoot(LeakbenchError):
    """The trial kernel failed, and the host is back on its own."""


class Refused(LeakbenchError):
    """The host is up, and would not reboot."""


class Gone(HostLost):
    """The host went down, and did not come back in time."""


def safety_parameters(boot_timeout: int) -> list[str]:
    """A crash resets the host. So does a kernel that we cannot reach in time, for any reason."""
    return watchdogs.parameters(boot_timeout)


def running(session: Session) -> tuple[str, str | None]:
    """The kernel's release, and the name of the trial if this boot is one."""
    release, *words = session.do("reading what booted", "uname -r; cat /proc/cmdline").split()
    trials = (word.partition("=")[2] for word in words if word.startswith(f"{TRIAL}="))
    return release, next(trials, None)


def into_trial(session: Session, loader: Loader, entry: Entry, trial: str) -> None:
    start_trial(session, loader, entry, trial)
    settle(session, loader)


def start_trial(session: Session, loader: Loader, entry: Entry, trial: str) -> None:
    parameters: Sequence[str] = [
        *entry.parameters,
        *safety_parameters(session.host.boot_timeout),
        *scheduled.PARAMETERS,
        f"{TRIAL}={trial}",
    ]
    entry = replace(entry, parameters=parameters, boot_timeout=session.host.boot_timeout)
    try:
        session.do("preparing the boot", loader.arm(entry))
        _reboot(session, loader.reboot)
    except HostLost:
        raise
    except LeakbenchError:
        session.do("cancelling the boot", loader.disarm())
        raise
    release, booted = running(session)
    if (release, booted) != (entry.release, trial):
        session.do("cancelling the boot", loader.disarm())
        raise DidNotBoot(
            f"{entry.release} did not come up on {session.host.name}, which is back on {release}; "
            "it panicked, hung or had no network, and the host's console shows which"
        )


def settle(session: Session, loader: Loader) -> None:
    """The trial is reachable: stop its countdown, and leave only the default to boot next."""
    session.do("cancelling the boot", f"{loader.disarm()}{watchdogs.HAND_OVER}sync")


def into_default(session: Session, loader: Loader | None, *, anew: bool = False) -> None:
    """With `anew`, it reboots even if the default kernel is running."""
    if loader:
        session.do("cancelling the boot", loader.disarm())
    if anew or running(session)[1]:
        _reboot(session, "reboot")
        if running(session)[1]:
            raise LeakbenchError(f"{session.host.name} booted our kernel again; check its loader")


def _reboot(session: Session, command: str) -> None:
    host, before = session.host, session.boot_id
    # Time to go down, for the watchdog to give up on a trial, and for the default to come up.
    patience = 3 * host.boot_timeout
    # It may fail: a full disk must not keep a host on our kernel.
    session.attempt(f"{session.reserve(patience + SLACK_SECONDS)}sync")
    # A reboot that is under way may cut its own command off.
    asked = f"""sleep 1; said=$({command} 2>&1) && exit
sleep 5; [ "$(systemctl is-system-running)" = stopping ] || echo "${{said:-it failed}}" > {_REFUSAL}
"""
    # Not through the session, whose next command would take the reservation back.
    script = f"""[ "$(cat {BOOT_ID})" = {before} ] || exit 0
mkdir -p {VOLATILE}; rm -f {_REFUSAL}
setsid sh -c {quote(asked)} < /dev/null > /dev/null 2>&1 &"""
    session.connection.persist(script)
    if not _comes_back(session, before, patience) and not revive(session, before):
        fix = "it did not answer after a power cycle either" if host.power_cycle else "reset it"
        raise Gone(f"{host.name} has not come back; {fix}. It will boot its default kernel")
    session.acquire()


def revive(session: Session, before: str = "") -> bool:
    """Cycle the power of a host that does not answer, if its file says how."""
    host = session.host
    if not host.power_cycle:
        return False
    if subprocess.call(
        host.power_cycle, shell=True, cwd=host.path.parent, stdin=subprocess.DEVNULL
    ):
        raise HostLost(f"{host.path}: power_cycle: the command failed; reset {host.name} by hand")
    return _comes_back(session, before, host.boot_timeout)


def _comes_back(session: Session, before: str, seconds: float) -> bool:
    """False only for a host that does not answer: one that does must keep its power."""
    deadline, now, refusal = time.monotonic() + seconds, "", ""
    while time.monotonic() < deadline and not refusal:
        time.sleep(_PAUSE_SECONDS)
        # A connection from before the reboot would hang until its keep-alives ran out.
        session.connection.drop()
        now = ""
        with suppress(HostLost):
            said = session.connection.shell(f"cat {BOOT_ID} {_REFUSAL}", timeout=30).stdout
            now, _, refusal = said.decode(errors="replace").partition("\n")
            if now and now != before:
                return True
    if now:
        cause = " ".join(refusal.split()) or f"it is still up after {seconds:.0f} s"
        raise Refused(f"{session.host.name} would not reboot ({cause}); make `reboot` work there")
    return False
