# SPDX-License-Identifier: MIT
"""Our root file system on a lab host, commands in it, and the journal of what they changed."""

import tarfile
import tempfile
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from shlex import quote

from leakbench.errors import LeakbenchError
from leakbench.hosts.base import Completed, HostLost
from leakbench.hosts.lab.session import STATE, VOLATILE, Session

ROOT = f"{STATE}/root"
SCRATCH = f"{STATE}/scratch"
JOURNAL = f"{VOLATILE}/journal"  # in memory, because a reboot undoes the settings too
_RUNS = f"{VOLATILE}/runs"
_KILLED = 137

# The mounts are private and end with the command, so removing ROOT can never reach through them.
# A setting whose mount has to last enters the namespace that HOST_MOUNTS names.
_ENTER = f"""set -e
mount --rbind / {ROOT}/host
mount -t proc proc {ROOT}/host/proc
mount --rbind /sys {ROOT}/sys
mount --rbind /dev {ROOT}/dev
mount -t proc proc {ROOT}/proc
mount -t tmpfs tmpfs {ROOT}/tmp
exec chroot {ROOT} /usr/bin/busybox env -i HOST_MOUNTS=/proc/self/fd/7 \
    /bin/sh -c 'ip link set lo up; cd /tmp; eval "$0"' "$1"
"""
# A held lock proves that the id is still our command's; timeout leads its process group.
END_RUNS = f"""for run in {_RUNS}/*; do
    [ ! -e "$run/pid" ] || flock -n "$run/lock" true ||
        {{ kill -s KILL -- "-$(cat "$run/pid")" || :; flock "$run/lock" true; }}
done
"""
# What `recover` does, for a host that is on its own.
UNDO_JOURNAL = f"""for entry in $(ls -r {JOURNAL}); do
    timeout -s KILL 120 unshare -mnpf --kill-child sh -c {quote(_ENTER)} sh \\
        "$(cat {JOURNAL}/$entry)" 7< /proc/self/ns/mnt && rm {JOURNAL}/$entry
done
"""


@contextmanager
def archive(members: Sequence[tuple[Path, str]]) -> Iterator[Path]:
    """A tar file of each path under its name, owned by root."""

    def as_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="root", gname="root", deep=False)

    with tempfile.NamedTemporaryFile(suffix=".tar") as file:
        with tarfile.open(file.name, "w") as tar:
            for path, name in members:
                tar.add(path, name, filter=as_root)
        yield Path(file.name)


def install(session: Session, trees: Sequence[Path]) -> None:
    """Each tree travels once, and the root is made of hard links to them."""
    named = {f"{STATE}/trees/{quote(tree.parent.name)}": tree for tree in trees}
    listing = "".join(f"[ -d {folder} ] || echo {folder}\n" for folder in named)
    for folder in session.do("listing programs", listing).split():
        script = f"""rm -rf {STATE}/partial; mkdir -p {STATE}/partial {STATE}/trees
tar -xmf - -C {STATE}/partial || {{ rm -rf {STATE}/partial; exit 1; }}
sync; rm -rf {folder}; mv {STATE}/partial {folder}"""
        with archive([(named[folder], ".")]) as tar:
            session.do("copying programs", script, stdin=tar, timeout=1800)
    links = "".join(f"cp -al --remove-destination {folder}/. {ROOT}\n" for folder in named)
    session.do("copying programs", f"rm -rf {ROOT}; mkdir -p {ROOT}/host\n{links}")


def entered(script: str) -> str:
    """What follows `unshare` to run `script` in our root. The redirection is opened before it."""
    return f"sh -c {quote(_ENTER)} sh {quote(script)} 7< /proc/self/ns/mnt"


def run(session: Session, script: str, timeout: float, cpus: Sequence[int] = ()) -> Completed:
    """The command outlives its connection, and whoever comes back collects what it printed."""
    folder = f"{_RUNS}/{uuid.uuid4().hex}"
    pin = f"taskset -c {','.join(map(str, cpus))}" if cpus else ""
    contained = f"{pin} unshare -mnpf --kill-child {entered(script)}"
    supervised = (
        f"timeout -s KILL {int(timeout) + 1} {contained} > stdout 2> stderr & "
        "echo $! > pid; wait $!; echo $? > status"
    )
    done = session.attempt(
        f"""if [ ! -d {folder} ]; then
    rm -rf {_RUNS}; mkdir -p {folder}; cd {folder}
    {{ flock 8; setsid sh -c {quote(supervised)} < /dev/null > /dev/null 2>&1 & }} 8> lock
fi
cd {folder}; flock lock true
read status < status; echo $status $(wc -c < stdout); cat stdout stderr""",
        timeout=timeout + 120,
    )
    head, _, output = done.stdout.partition(b"\n")
    if done.status:
        raise HostLost(f"a command on {session.host.name} was lost: {done.stderr.decode().strip()}")
    status, length = map(int, head.split())
    if status == _KILLED:
        raise HostLost(f"no end after {timeout:.0f} s, or killed for lack of memory")
    return Completed(status, output[:length], output[length:])


def outside(script: str, env: Mapping[str, str]) -> str:
    """`script`, made to run from the sandbox in the host's own root and an empty folder."""
    exports = "".join(f"export {name}={quote(value)}\n" for name, value in env.items())
    prelude = (
        f"export ROOT={ROOT} HOME={SCRATCH} PATH={ROOT}/usr/local/bin:/usr/local/bin:/usr/sbin:"
        f"/usr/bin:/sbin:/bin\nrm -rf {SCRATCH}; mkdir {SCRATCH}; cd {SCRATCH} || exit\n"
    )
    return f"exec chroot /host /bin/sh -c {quote(prelude + exports + script)}"


def note(session: Session, index: int, undo: str) -> None:
    entry = f"{JOURNAL}/{index:03}"
    script = (
        f"mkdir -p {JOURNAL}; printf %s {quote(undo)} > {JOURNAL}.new; mv {JOURNAL}.new {entry}"
    )
    session.do("writing the journal", script)


def forget(session: Session, index: int) -> None:
    session.do("writing the journal", f"rm -f {JOURNAL}/{index:03}")


def recover(session: Session) -> None:
    """End what an interrupted run left running, and undo its settings, last first."""
    script = f"{END_RUNS}[ ! -d {JOURNAL} ] || ls -r {JOURNAL}"
    for entry in session.do("reading the journal", script).split():
        done = run(session, session.do("reading the journal", f"cat {JOURNAL}/{entry}"), 120)
        if done.status:
            said = done.stderr.decode(errors="replace").strip()
            raise LeakbenchError(
                f"a setting of an earlier run on {session.host.name} cannot be put back ({said}); "
                "reboot that host"
            )
        forget(session, int(entry))
