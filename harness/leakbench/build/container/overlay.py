# SPDX-License-Identifier: MIT
"""Lending a test's files to the container, where no private root can be mounted for them."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from leakbench.storage import locked, write_atomic

# The Containerfile's user for tests. It owns nothing but what they leave in the scratch folders.
USER = 61000
_SCRATCH = ("tmp", "var/tmp")


class Overlay:
    """Adds files to `system` and takes them away again. It never replaces one that is there."""

    def __init__(self, system: Path = Path("/")) -> None:
        self._system = system
        # Not in the cache, which may outlive the container.
        self._journal = system / "var/lib/leakbench/lent.json"

    @contextmanager
    def held(self) -> Iterator[None]:
        """The system as it was, for us alone, even if the last holder was killed."""
        with locked(self._journal.with_suffix(".lock")):
            self._clear()
            try:
                yield
            finally:
                self._clear()

    def add(self, tree: Path) -> None:
        # Sorted, so that a folder comes before its files.
        names = sorted(path.relative_to(tree) for path in tree.rglob("*"))
        lent = self._lent()
        own = set(lent)
        new = [name for name in names if not os.path.lexists(self._system / name)]
        again = [name for name in names if str(name) in own and not (tree / name).is_dir()]
        write_atomic(self._journal, json.dumps([*lent, *map(str, new)]))
        for name in [*new, *again]:
            source, place = tree / name, self._system / name
            if source.is_dir() and not source.is_symlink():
                place.mkdir(exist_ok=True)
            else:
                place.unlink(missing_ok=True)
                shutil.copy2(source, place, follow_symlinks=False)
            if not place.is_symlink():
                # Whatever the umask was, the tests' user has to read it.
                place.chmod(0o755 if place.stat().st_mode & 0o100 else 0o644)

    def _lent(self) -> list[str]:
        return json.loads(self._journal.read_text()) if self._journal.exists() else []

    def _clear(self) -> None:
        for name in reversed(self._lent()):
            place = self._system / name
            if place.is_dir() and not place.is_symlink():
                with suppress(OSError):  # someone else has put a file in it
                    place.rmdir()
            else:
                place.unlink(missing_ok=True)
        self._journal.unlink(missing_ok=True)
        for left in (path for name in _SCRATCH for path in (self._system / name).glob("*")):
            with suppress(FileNotFoundError):
                if left.lstat().st_uid != USER:
                    continue
                if left.is_dir() and not left.is_symlink():
                    shutil.rmtree(left)
                else:
                    left.unlink()
