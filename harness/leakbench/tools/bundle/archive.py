# SPDX-License-Identifier: MIT
"""The container: a zip file whose comment gives the format and the SHA-256 of all before it."""

import gzip
import hashlib
import io
import os
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from leakbench.errors import BadInput
from leakbench.results.inside import stays_inside

FORMAT = 1
MAX_MEMBERS = 200_000
MAX_BYTES = 32 << 30  # of the archive, and of all that it unpacks to
MAX_MEMBER_BYTES = 4 << 30  # also of a test's output, once its own gzip is undone
MAX_JSON_BYTES = 256 << 20
MAX_INDEX_BYTES = 64 << 20

# Every later format has to end like this too, so that this code can say what it is.
_SEAL = re.compile(rb"leakbench bundle format (\d{1,9}) sha256 ([0-9a-f]{64})\Z")
_DIGITS = 64
_PIECE = 1 << 20
_AGAIN = "copy or download it again"
_SPLIT = "bundle runs of fewer tests or trials"


class _Bounded(io.FileIO):
    """zipfile reads and parses an index whole, whatever size the archive claims for it."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > MAX_INDEX_BYTES:
            raise BadInput(f"its index passes the limit of {MAX_INDEX_BYTES:,} bytes; {_SPLIT}")
        return super().read(-1 if size is None else size)


def write(path: Path, files: Mapping[str, Path]) -> str:
    """Pack `files` under their names, and return the checksum. The same files give the same one."""
    members = []
    for name in sorted(files):
        member = zipfile.ZipInfo(name)
        member.file_size = files[name].stat().st_size
        member.external_attr = (stat.S_IFREG | 0o644) << 16
        member.compress_type = zipfile.ZIP_STORED if name.endswith(".gz") else zipfile.ZIP_DEFLATED
        members.append(member)
    _check(members)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(partial, "w") as archive:
            for member in members:
                with files[member.filename].open("rb") as file, archive.open(member, "w") as packed:
                    shutil.copyfileobj(file, packed, _PIECE)
        checksum = seal(partial)
        partial.replace(path)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}; choose another --out") from None
    finally:
        if partial.exists():
            partial.unlink()
    return checksum


def seal(path: Path) -> str:
    """Make a bundle of a zip file that has no comment yet."""
    words = f"leakbench bundle format {FORMAT} sha256 ".encode()
    with path.open("r+b") as file:
        file.seek(-2, os.SEEK_END)  # the comment's length
        file.write((len(words) + _DIGITS).to_bytes(2, "little") + words)
        checksum = _sha256(file, file.tell())
        file.write(checksum.encode())
        os.fsync(file.fileno())
    return checksum


def claimed_checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - 200))
            found = _SEAL.search(file.read(200))
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}; name a file of `leakbench bundle`") from None
    if not found:
        raise BadInput(
            f"{path} is not a bundle, or has been cut short; name a file of `leakbench bundle`, "
            f"or {_AGAIN}"
        )
    if int(found[1]) > FORMAT:
        raise BadInput(
            f"{path} has bundle format {int(found[1])}, and this leakbench reads up to {FORMAT}; "
            "upgrade leakbench"
        )
    if size > MAX_BYTES:
        raise BadInput(f"{path}: its size passes the limit of {MAX_BYTES:,} bytes; {_SPLIT}")
    return found[2].decode()


def extract(path: Path, folder: Path) -> None:
    """Into an empty folder. Only plain files and folders are made, so no link can lead out."""
    checksum = claimed_checksum(path)
    try:
        with _Bounded(path) as file, zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            size = _check(members)
            if _sha256(file, path.stat().st_size - _DIGITS) != checksum:
                raise BadInput(f"it is damaged (its checksum differs); {_AGAIN}")
            if size > shutil.disk_usage(folder).free:
                raise BadInput(f"it unpacks to {size:,} bytes; make room for them in {folder}")
            for member in members:
                _extract(archive, member, folder / member.filename)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise BadInput(f"{path}: it is damaged ({error!s:.80}); {_AGAIN}") from None
    except OSError as error:
        raise BadInput(f"{path}: it cannot be unpacked ({error.strerror}); {_AGAIN}") from None


def _check(members: Sequence[zipfile.ZipInfo]) -> int:
    """From the index alone, so that a refusal is quick. Returns the unpacked size."""
    if len(members) > MAX_MEMBERS:
        raise BadInput(f"{len(members):,} files is above the limit of {MAX_MEMBERS:,}; {_SPLIT}")
    seen = set()
    for member in members:
        name, problem = member.filename, None
        if not stays_inside(name):
            problem = "is not a plain path inside the bundle"
        elif stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
            problem = "is a link, a device or another special file"
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            problem = "has an unknown compression"
        elif name in seen:
            problem = "appears twice"
        if problem:
            raise BadInput(f"{name!r:.80} {problem}; ask for a file that `leakbench bundle` wrote")
        seen.add(name)
        limit = MAX_JSON_BYTES if name.endswith(".json") else MAX_MEMBER_BYTES
        if member.file_size > limit:
            raise BadInput(f"{name!r:.80} passes the limit of {limit:,} bytes; {_SPLIT}")
    size = sum(member.file_size for member in members)
    if size > MAX_BYTES:
        raise BadInput(f"its contents pass the limit of {MAX_BYTES:,} bytes; {_SPLIT}")
    return size


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # zipfile yields no more than the size that `_check` saw.
    with archive.open(member) as packed, path.open("xb") as file:
        shutil.copyfileobj(packed, file, _PIECE)
    if member.filename.startswith("runs/") and path.suffix == ".gz":
        _check_output(path, member.filename)


def _check_output(path: Path, name: str) -> None:
    """Analysis holds a test's whole output in memory."""
    try:
        with gzip.open(path) as output:
            while output.read(_PIECE):
                if output.tell() > MAX_MEMBER_BYTES:
                    raise BadInput(
                        f"{name!r:.80} passes the limit of {MAX_MEMBER_BYTES:,} bytes; {_SPLIT}"
                    )
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return  # damaged before it was packed; the report says so in that test's row


def _sha256(file: IO[bytes], length: int) -> str:
    digest = hashlib.sha256()
    file.seek(0)
    while length and (piece := file.read(min(length, _PIECE))):
        digest.update(piece)
        length -= len(piece)
    return digest.hexdigest()
