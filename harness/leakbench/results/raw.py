# SPDX-License-Identifier: MIT
"""A test's raw files: its output as printed, and `result.json`, which is written last."""

import gzip
import hashlib
import zlib
from datetime import UTC, datetime
from pathlib import Path

from leakbench.errors import BadInput, LeakbenchError, Unsupported
from leakbench.results.stored import Stored
from leakbench.storage import write_atomic

RESULT, STDOUT, STDERR = FILES = ("result.json", "stdout.gz", "stderr.txt")


class Result(Stored):
    error: str | None = None
    unsupported: str | None = None
    log: str | None = None  # relative to the results folder
    kernel_config: str | None = None  # likewise, if we built the kernel
    finished: str = ""
    seed: int = 0
    facts: dict[str, str] = {}
    packages: dict[str, str] = {}
    snapshot: str = ""  # the time in Debian's snapshot archive that has those
    fallback: str = ""  # why the current packages were not used
    sha256: dict[str, str] = {}  # of the other two files

    def ended(self, error: LeakbenchError | None = None, log: str | None = None) -> "Result":
        """A copy that says when and how."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        why = {"unsupported" if isinstance(error, Unsupported) else "error": error and str(error)}
        return self.model_copy(update={"finished": now, "log": log, **why})


class RawFiles:
    def __init__(self, out: Path, test_id: str) -> None:
        self.relative = f"runs/{test_id}"
        self.folder = out / self.relative

    def result(self) -> Result | None:
        path = self.folder / RESULT
        return Result.load(path) if path.exists() else None

    def damage(self) -> Path | None:
        """A file that is not as the test left it."""
        try:
            result = self.result()
        except BadInput:
            return self.folder / RESULT
        broken = (name for name in (STDOUT, STDERR) if result and not self._whole(result, name))
        return next((self.folder / name for name in broken), None)

    def _whole(self, result: Result, name: str) -> bool:
        try:
            content = (self.folder / name).read_bytes()
            if result.sha256:
                return hashlib.sha256(content).hexdigest() == result.sha256.get(name)
            if name == STDOUT:  # the first release has only gzip's own checksum
                gzip.decompress(content)
        except (OSError, EOFError, zlib.error):
            return False
        return True

    def finished(self) -> bool:
        """Whether it has run to its end, and its files are whole."""
        result = None if self.damage() else self.result()
        return result is not None and result.error is None

    def save(self, result: Result, stdout: bytes = b"", stderr: bytes = b"") -> None:
        (self.folder / RESULT).unlink(missing_ok=True)
        files = {STDOUT: gzip.compress(stdout, 4, mtime=0), STDERR: stderr}
        for name, content in files.items():
            write_atomic(self.folder / name, content)
        sums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        result.model_copy(update={"sha256": sums}).save(self.folder / RESULT)

    def output(self) -> tuple[bytes, bytes]:
        if damage := self.damage():
            raise BadInput(
                f"{self.relative}/{damage.name} is damaged; the same command measures it again"
            )
        stdout = gzip.decompress((self.folder / STDOUT).read_bytes())
        return stdout, (self.folder / STDERR).read_bytes()
