# SPDX-License-Identifier: MIT
"""A sleeper on the host that hands it back when the lease runs out: the controller has died."""

from shlex import quote

from leakbench.hosts.lab import kernels, sandbox, scheduled
from leakbench.hosts.lab.boots import TRIAL
from leakbench.hosts.lab.loaders import Loader
from leakbench.hosts.lab.session import VOLATILE, Session

_FILE = f"{VOLATILE}/expiry"
# Its lock proves that the id is still its own.
DISARM = f"""if [ -s {_FILE} ] && ! flock -n {_FILE} true; then
    kill -s KILL -- "-$(cat {_FILE})" || :; flock {_FILE} true
fi
"""


def arm(session: Session, loader: Loader | None) -> None:
    """It wakes only when the lease would end, and lasts until the next reboot."""
    # It acts under the lease's lock, so that a new run waits for it.
    watch = f"""echo $$ > {_FILE}
while flock 9; [ -e {VOLATILE}.lease ]; do
    read held rest < {VOLATILE}.lease; read now idle < /proc/uptime; now=${{now%.*}}
    [ "$now" -lt "$held" ] || break
    flock -u 9; sleep $((held - now))
done
{sandbox.END_RUNS}
[ ! -d {kernels.RECORDS} ] || ({kernels.unstage(loader) if loader else ":"})
! grep -q ' {TRIAL}=' /proc/cmdline || {{ sync; reboot; }}
{sandbox.UNDO_JOURNAL}{scheduled.RESUME}rm -f {VOLATILE}.lease"""
    script = f"""mkdir -p {VOLATILE}; cd /; exec 5>> {_FILE}
flock -n 5 || exit 0
setsid sh -c {quote(watch)} 9> {VOLATILE}.lock < /dev/null > /dev/null 2>&1 &"""
    session.do("arming the lease's expiry", script)
