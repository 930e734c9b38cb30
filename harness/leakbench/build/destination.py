# SPDX-License-Identifier: MIT
"""A folder of the user's that we fill, and may fill again, without losing a file of theirs."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from leakbench import paths
from leakbench.errors import BadInput, printable
from leakbench.storage import locked

_LISTING = ".leakbench-files"
# Inside the folder, which may be a mount point or have a parent that we cannot write.
_PARTIAL = ".leakbench-partial"


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """An empty folder, whose content replaces that of `folder` if the block succeeds."""
    name = hashlib.sha256(os.fsencode(os.path.realpath(folder))).hexdigest()[:16]
    with locked(paths.cache() / "locks" / f"folder-{name}"):
        _require_ours(folder)
        made = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
        partial = folder / _PARTIAL
        shutil.rmtree(partial, ignore_errors=True)
        try:
            partial.mkdir(parents=True)
        except OSError as error:
            raise BadInput(f"cannot write to {folder}: {error.strerror}") from None
        try:
            yield partial
            _require_ours(folder)  # a build is long enough for a file to arrive
            _replace(folder, partial)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
            with suppress(OSError):
                for each in made:
                    each.rmdir()


def _require_ours(folder: Path) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise BadInput(f"{folder} is not a folder; name a new or empty one")
    listing = folder / _LISTING
    ours = set(os.fsdecode(listing.read_bytes()).split("\0")) if listing.is_file() else set()
    if other := next((name for name in _content(folder) if name not in ours), None):
        raise BadInput(
            f"{folder} holds {printable(other)}, which leakbench did not put there; "
            "move that, or name a new or empty folder"
        )


def _content(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        if Path(parent) == folder:
            folders[:] = set(folders) - {_PARTIAL}
            files = list(set(files) - {_LISTING})
        yield from (os.path.relpath(Path(parent, name), folder) for name in sorted(folders + files))


def _replace(folder: Path, partial: Path) -> None:
    old, new = list(_content(folder)), list(_content(partial))
    # Both, so that the next run still knows every file if this one is killed.
    _list(folder, old + new)
    for entry in set(folder.iterdir()) - {partial, folder / _LISTING}:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    for entry in list(partial.iterdir()):
        entry.rename(folder / entry.name)
    _list(folder, new)


def _list(folder: Path, names: Iterable[str]) -> None:
    draft = folder / _PARTIAL / _LISTING
    draft.write_bytes(os.fsencode("\0".join(names)))
    draft.replace(folder / _LISTING)
