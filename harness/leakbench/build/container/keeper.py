# SPDX-License-Identifier: MIT
"""What bwrap does for a command, done without namespaces. `command()` runs this file as a script.

Files: /run/NAME is a link to /proc/self/fd/900/NAME, and each command inherits a folder of its own
as descriptor 900. So commands that run at once see different files under the same paths, and a
compiler writes the same paths into its output as under bwrap.

Processes: callers end a command with SIGKILL, which leaves no time to tidy up. So the process that
they know only waits, and a second one adopts and ends all that the command started.
"""

import ctypes
import json
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

_DESCRIPTOR = 900
_RUN = Path("/run")
_OWN_SCRIPTS = Path(__file__).resolve().parent.parent
_COPY_BYTES = 32_000_000
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_SIGNALS = {signal.SIGCHLD, signal.SIGTERM}


def command(
    argv: Sequence[str],
    *,
    env: Mapping[str, str],
    cwd: str,
    read: Mapping[str, Path] | None = None,
    write: Mapping[str, Path] | None = None,
) -> list[str]:
    """The command line that runs `argv` with the given files under /run, and no other variables."""
    order = {
        "env": dict(env),
        "cwd": cwd,
        "read": {inside: str(path.absolute()) for inside, path in (read or {}).items()},
        "write": {inside: str(path.absolute()) for inside, path in (write or {}).items()},
    }
    python = [sys.executable, "-I", "-S", __file__]
    return ["setpriv", "--pdeathsig", "KILL", *python, json.dumps(order), *argv]


def _prctl(option: int, value: int) -> None:
    if ctypes.CDLL(None, use_errno=True).prctl(option, ctypes.c_ulong(value), 0, 0, 0):
        raise OSError(ctypes.get_errno(), "prctl failed")


def _fork(at_our_death: signal.Signals) -> int:
    parent = os.getpid()
    if child := os.fork():
        return child
    _prctl(_PR_SET_PDEATHSIG, at_our_death)
    if os.getppid() != parent:
        os._exit(1)
    return 0


def _shell_status(status: int) -> int:
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def _small(source: Path) -> bool:
    size = 0
    for file in source.rglob("*") if source.is_dir() else [source]:
        size += file.lstat().st_size
        if size > _COPY_BYTES:
            return False
    return True


def _provide(source: Path, place: Path) -> None:
    """A copy, which keeps the original safe and which `cp -r` treats as it would a mount."""
    if source.suffix == ".sh" and source.resolve().parent == _OWN_SCRIPTS:
        # The kernel scripts count on an empty /tmp of their own.
        place.write_text(source.read_text().replace("/tmp/", "/run/tmp/"))
    elif not _small(source):
        place.symlink_to(source)
    elif source.is_dir():
        shutil.copytree(source, place, symlinks=True)
    else:
        shutil.copy2(source, place)


def _stage(folder: Path, read: Mapping[str, str], write: Mapping[str, str]) -> None:
    (folder / "tmp").mkdir()
    for inside, outside in {**read, **write}.items():
        place = folder / Path(os.path.normpath(inside)).relative_to(_RUN)
        if not place.parent.resolve().is_relative_to(folder):
            raise ValueError(f"{inside} lies inside a linked folder")
        place.parent.mkdir(parents=True, exist_ok=True)
        if inside in write:
            place.symlink_to(outside)
        else:
            _provide(Path(outside), place)
    for entry in folder.iterdir():
        link, target = _RUN / entry.name, Path(f"/proc/self/fd/{_DESCRIPTOR}", entry.name)
        with suppress(FileExistsError):
            link.symlink_to(target)
        if not link.is_symlink() or link.readlink() != target:
            raise ValueError(f"{link} is taken; mount nothing there")
    os.dup2(os.open(folder, os.O_RDONLY | os.O_DIRECTORY), _DESCRIPTOR)


def _become(argv: list[str], order: dict[str, Any], folder: Path) -> None:
    env = order["env"]
    try:
        if order["read"] or order["write"]:
            _stage(folder, order["read"], order["write"])
            env |= {"HOME": str(folder / "tmp"), "TMPDIR": str(folder / "tmp")}
        os.chdir(order["cwd"])
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
        os.execvpe(argv[0], argv, env)
    except (OSError, ValueError) as error:
        print(f"error: cannot start {argv[0]}: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(127)


def _wait(child: int) -> int:
    while signal.sigwait(_SIGNALS) == signal.SIGCHLD:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child:
                return _shell_status(ended[1])
    return 128 + signal.SIGTERM


def _children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            fields = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()
            if int(fields[1]) == os.getpid():
                found.append(int(name))
    return found


def _end_descendants() -> None:
    # Each round orphans the next generation, which then becomes ours.
    while children := _children():
        for child in children:
            os.kill(child, signal.SIGKILL)
        for child in children:
            os.waitpid(child, 0)


def _main(order: dict[str, Any], argv: list[str]) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    if keeper := _fork(signal.SIGTERM):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
        return _shell_status(os.waitpid(keeper, 0)[1])
    os.setsid()  # out of reach of a signal to the caller's whole group
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    with tempfile.TemporaryDirectory(prefix="leakbench-") as folder:
        if not (child := _fork(signal.SIGKILL)):
            os.setpgid(0, 0)  # a script's `kill 0` must not reach the keeper
            _become(argv, order, Path(folder).resolve())
        try:
            return _wait(child)
        finally:
            _end_descendants()


if __name__ == "__main__":
    sys.exit(_main(json.loads(sys.argv[1]), sys.argv[2:]))
