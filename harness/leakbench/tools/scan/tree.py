# SPDX-License-Identifier: MIT
"""Scanning files and folders: each ELF file once, and a reason for each that is left out."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from leakbench.errors import BadInput, printable
from leakbench.tools.scan import layout, sites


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
    walk = _Walk()
    for path in paths:
        try:
            walk.named(path)
        except (OSError, BadInput) as error:
            raise BadInput(f"cannot scan {printable(str(path))}: {_reason(error)}") from None
    return walk.found


def _reason(error: OSError | BadInput) -> str:
    return (isinstance(error, OSError) and error.strerror) or str(error)


class _Walk:
    def __init__(self) -> None:
        self.found = Scan()
        self._seen: set[tuple[int, int]] = set()

    def named(self, path: Path) -> None:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            self._tree(path, status)
        elif not self._file(path, status):
            raise BadInput("it is not an ELF file; give a program, a library or a folder")

    def _tree(self, top: Path, top_status: os.stat_result) -> None:
        waiting = self._entries(top, top_status)
        while waiting:
            path = waiting.pop()
            try:
                # Links are not followed: in another system's root, they lead into this one's.
                status = path.lstat()
                if not stat.S_ISDIR(status.st_mode):
                    self._file(path, status)
                elif status.st_dev == top_status.st_dev:
                    waiting += self._entries(path, status)
                else:
                    self.found.skipped.append(LeftOut(str(path), "it is another file system"))
            except layout.Foreign as error:
                self.found.skipped.append(LeftOut(str(path), str(error)))
            except (OSError, BadInput) as error:
                self.found.failed.append(LeftOut(str(path), _reason(error)))

    def _entries(self, folder: Path, status: os.stat_result) -> list[Path]:
        return sorted(folder.iterdir(), reverse=True) if self._is_new(status) else []

    def _file(self, path: Path, status: os.stat_result) -> bool:
        """Whether it is an ELF file."""
        # Reading a pipe, or a file of /proc, whose size is zero, may block.
        if not (stat.S_ISREG(status.st_mode) and status.st_size):
            return False
        with path.open("rb") as file:
            if file.read(len(layout.MAGIC)) != layout.MAGIC:
                return False
            if self._is_new(status):
                self.found.files.append(Scanned(str(path), *sites.find(file)))
        return True

    def _is_new(self, status: os.stat_result) -> bool:
        identity = (status.st_dev, status.st_ino)
        new = identity not in self._seen
        self._seen.add(identity)
        return new
