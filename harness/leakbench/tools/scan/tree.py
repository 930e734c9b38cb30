# SPDX-License-Identifier: MIT
"""Scanning files and folders: each ELF file once, and a reason for each that is left out."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from leakbench.errors import BadInput, Unsupported, printable
from leakbench.tools.scan import layout, sites

_Inodes = set[tuple[int, int]]  # each with its device


@dataclass(frozen=True)
class Scanned:
    path: str
    kind: layout.Kind
    sites: list[sites.FlushSite]


@dataclass(frozen=True)
class LeftOut:
    path: str
    reason: str


@dataclass
class Scan:
    files: list[Scanned] = field(default_factory=list)
    skipped: list[LeftOut] = field(default_factory=list)  # not what a scan is about
    failed: list[LeftOut] = field(default_factory=list)  # may hold flushes that were not counted


def scan(paths: Sequence[Path]) -> Scan:
    """What is named has to be readable. What is only met in a folder is noted if it is not."""
    found = Scan()
    seen: _Inodes = set()
    for path in paths:
        try:
            status = path.stat()
            if stat.S_ISDIR(status.st_mode):
                _tree(path, status, found, seen)
            elif not _file(path, status, found, seen):
                raise BadInput("it is not an ELF file; give a program, a library or a folder")
        except (OSError, BadInput, Unsupported) as error:
            raise BadInput(f"cannot scan {printable(str(path))}: {_reason(error)}") from None
    return found


def _reason(error: Exception) -> str:
    return (isinstance(error, OSError) and error.strerror) or str(error)


def _tree(top: Path, top_status: os.stat_result, found: Scan, seen: _Inodes) -> None:
    waiting = _entries(top, top_status, seen)
    while waiting:
        path = waiting.pop()
        try:
            # Links are not followed: in another system's root, they lead into this one's.
            status = path.lstat()
            if not stat.S_ISDIR(status.st_mode):
                _file(path, status, found, seen)
            elif status.st_dev == top_status.st_dev:
                waiting += _entries(path, status, seen)
            else:
                found.skipped.append(LeftOut(str(path), "it is another file system"))
        except Unsupported as error:
            found.skipped.append(LeftOut(str(path), str(error)))
        except (OSError, BadInput) as error:
            found.failed.append(LeftOut(str(path), _reason(error)))


def _entries(folder: Path, status: os.stat_result, seen: _Inodes) -> list[Path]:
    return sorted(folder.iterdir(), reverse=True) if _is_new(status, seen) else []


def _file(path: Path, status: os.stat_result, found: Scan, seen: _Inodes) -> bool:
    """Whether it is an ELF file."""
    # Reading a pipe, or a file of /proc, whose size is zero, may block.
    if not (stat.S_ISREG(status.st_mode) and status.st_size):
        return False
    with path.open("rb") as file:
        if file.read(len(layout.MAGIC)) != layout.MAGIC:
            return False
        if _is_new(status, seen):
            found.files.append(Scanned(str(path), *sites.find(file)))
    return True


def _is_new(status: os.stat_result, seen: _Inodes) -> bool:
    identity = (status.st_dev, status.st_ino)
    new = identity not in seen
    seen.add(identity)
    return new
