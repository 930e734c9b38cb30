# SPDX-License-Identifier: MIT
"""Keeping a host's own start-up jobs, scheduled work and unattended upgrades out of a run."""

from leakbench.errors import LeakbenchError
from leakbench.hosts.lab.session import VOLATILE, Session

_PAUSED = f"{VOLATILE}/paused"
_SCHEDULERS = "cron.service crond.service cronie.service anacron.service atd.service snapd.service"
# Or each boot would catch up on what the timers have missed.
PARAMETERS = ("systemd.mask=timers.target",)
RESUME = f"""if [ -s {_PAUSED} ]; then systemctl start --no-block -- $(cat {_PAUSED}) || :; fi
rm -f {_PAUSED}
"""


class Busy(LeakbenchError):
    """The host's own work does not end."""


def pause(session: Session) -> None:
    """Start nothing new, and wait for what is under way: an upgrade must not be cut short."""
    seconds = 3 * session.host.boot_timeout
    # Twice, because start-up may start more of them.
    script = f"""[ -d /run/systemd/system ] || exit 0
mkdir -p {VOLATILE}
stop() {{
    units=$(systemctl list-units --plain --no-legend --state=active '*.timer' {_SCHEDULERS} |
        cut -d' ' -f1)
    [ -z "$units" ] || {{ echo "$units" >> {_PAUSED}; systemctl stop -- $units; }}
}}
stop; end=$((now + {seconds})) waited=
while jobs=$(systemctl list-jobs --no-legend); [ -n "$jobs" ]; do
    read now idle < /proc/uptime
    [ "${{now%.*}}" -lt $end ] || {{ echo "$jobs"; exit; }}
    waited=yes; sleep 2
done
[ -z "$waited" ] || stop"""
    if said := session.do("pausing scheduled work", script, timeout=seconds + 300):
        jobs = [line.split() for line in said.splitlines()]
        units = [job[1] for job in jobs if job[-1] == "running"] or [job[1] for job in jobs]
        raise Busy(
            f"{session.host.name} is still busy with {', '.join(units)} after {seconds} s; let "
            "that end or disable it, and the same command resumes"
        )
