# SPDX-License-Identifier: MIT
"""This machine as a host. Commands see a private root and have no privileges."""

import hashlib
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from leakbench import paths, storage
from leakbench.hosts.base import Completed, Host, TimedOut


class LocalHost(Host):
    def __init__(self) -> None:
        # The machine lock guards this folder too, and the next run clears what a kill left.
        lock = hashlib.sha256(bytes(storage.machine_lock())).hexdigest()[:8]
        self._root = paths.cache() / f"local-root-{lock}"
        self._held = ExitStack()

    def open(self) -> None:
        self._held.enter_context(storage.machine(alone=True))
        shutil.rmtree(self._root, ignore_errors=True)
        self._root.mkdir(parents=True)
        self._held.callback(shutil.rmtree, self._root, ignore_errors=True)

    def close(self) -> None:
        self._held.close()

    def install(self, trees: Sequence[Path]) -> None:
        for tree in trees:
            copy = ["cp", "-a", "--remove-destination", f"{tree}/.", str(self._root)]
            subprocess.run(copy, check=True)

    def _mounts(self) -> list[str]:
        return ["--proc", "/proc", "--remount-ro", "/proc", "--ro-bind", "/sys", "/sys"]

    def _command(self, script: str) -> list[str]:
        line = ["bwrap", "--die-with-parent", "--unshare-all", "--unshare-user", "--clearenv"]
        line += ["--cap-drop", "ALL", "--bind", str(self._root), "/", "--dev", "/dev"]
        return [*line, *self._mounts(), "--chdir", "/tmp", "--", "/bin/sh", "-c", script]

    def run(self, script: str, *, timeout: float, measure: bool = False) -> Completed:
        line = self._command(script)
        try:
            done = subprocess.run(
                line, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
            )
        except subprocess.TimeoutExpired:
            raise TimedOut(f"no end after {timeout:.0f} s") from None
        return Completed(done.returncode, done.stdout, done.stderr)
