# SPDX-License-Identifier: MIT
"""Writes that a kill cannot leave half done, and locks that a kill releases."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from leakbench.errors import BadInput, notice

# Not under TMPDIR: every user of the machine has to meet at the same file.
_MACHINE_LOCK = Path("/tmp/leakbench-machine.lock")


def write_atomic(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with partial.open("wb") as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(path)


def _open_existing(path: Path) -> int:
    # NFS grants an exclusive lock only to a writer. Another user's file can only be read.
    return os.open(path, os.O_RDWR if os.access(path, os.W_OK) else os.O_RDONLY)


def _open_lock(path: Path) -> int:
    # O_CREAT on another user's file in /tmp is refused, so try without it first.
    with suppress(FileNotFoundError):
        return _open_existing(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL)
        os.fchmod(descriptor, 0o644)
        return descriptor
    return _open_existing(path)


@contextmanager
def locked(path: Path, *, shared: bool = False, busy: str | None = None) -> Iterator[None]:
    """Hold a lock on `path`. If it is taken, wait, or with `busy` fail with that message."""
    mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    descriptor = _open_lock(path)
    try:
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            if busy:
                raise BadInput(busy) from None
            notice(f"waiting for another leakbench process ({path})")
            fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[None]:
    """Keep others from reading `path` to replace it, until we have. It is made if it is absent."""
    while True:
        descriptor = _open_lock(path)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            # The last holder may have replaced the file, so that we locked the old one.
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                yield
                return
        finally:
            os.close(descriptor)


def machine_lock() -> Path:
    return Path(os.environ.get("LEAKBENCH_MACHINE_LOCK") or _MACHINE_LOCK)


@contextmanager
def machine(*, alone: bool) -> Iterator[None]:
    """Claim this machine: alone for a measurement, shared for anything that would disturb one."""
    with locked(machine_lock(), shared=not alone):
        yield
