# SPDX-License-Identifier: MIT
"""A finished build in the cache: `out/`, the versions that made it, and its checksums."""

import hashlib
import json
import tempfile
from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path

from leakbench import paths
from leakbench.storage import locked, write_atomic

PACKAGES = "packages.json"
CHECKSUMS = "checksums.json"


def seal(folder: Path, packages: Mapping[str, str]) -> None:
    write_atomic(folder / PACKAGES, json.dumps(packages))
    write_atomic(folder / CHECKSUMS, json.dumps(_checksums(folder)))


def packages(folder: Path) -> dict[str, str]:
    """Nothing for an entry that is absent or damaged."""
    try:
        return dict(json.loads((folder / PACKAGES).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def damaged(folder: Path) -> Path | None:
    """The first file that is not as the build left it."""
    try:
        sealed, found = json.loads((folder / CHECKSUMS).read_bytes()), _checksums(folder)
        wrong = sealed.items() ^ found.items()
    except (OSError, ValueError, AttributeError):
        return folder / CHECKSUMS
    return folder / min(wrong)[0] if wrong else None


def none_removed(*, shared: bool = True) -> AbstractContextManager[None]:
    return locked(paths.cache() / "locks" / ".removal", shared=shared)


def remove(folder: Path) -> None:
    """Out of sight first, so that half a build never passes for a whole one."""
    with (
        tempfile.TemporaryDirectory(prefix=".removing", dir=paths.cache()) as heap,
        none_removed(shared=False),
    ):
        folder.rename(Path(heap, "removed"))


def _checksums(folder: Path) -> dict[str, str]:
    files = (folder / PACKAGES, *(folder / "out").rglob("*"))
    return {str(file.relative_to(folder)): _describe(file) for file in files}


def _describe(file: Path) -> str:
    if file.is_symlink():
        return f"link to {file.readlink()}"
    if not file.is_file():
        return "folder"
    status = file.stat()
    checksum = _sha256(file, status.st_size, status.st_ctime_ns)
    return checksum + " executable" * bool(status.st_mode & 0o100)


@lru_cache(maxsize=65536)
def _sha256(file: Path, _size: int, _changed: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
