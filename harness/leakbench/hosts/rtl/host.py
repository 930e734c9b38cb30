# SPDX-License-Identifier: MIT
"""The rtl as a host. The shell runs here in a sandbox, and each RISC-V program on the core."""

import platform
import tempfile
from collections.abc import Sequence
from pathlib import Path

from leakbench import paths, storage
from leakbench.build import programs, rocket
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe
from leakbench.hosts.base import Completed
from leakbench.hosts.local.host import LocalHost
from leakbench.hosts.rtl import builds
from leakbench.hosts.rtl.options import Options

# A timeout becomes a limit on cycles, which holds the same on a busy machine.
CYCLES_PER_SECOND = 200_000
_SLACK = 10
# What a script would ask of Linux. Functions, since BusyBox prefers its own commands to files.
_PRELUDE = f"""insmod() {{ cp "$1" "/proc/$(basename "$1" .ko)"; }}
rmmod() {{ rm "/proc/$1"; }}
dmesg() {{ :; }}
uname() {{ echo "leakbench's supervisor on Rocket Chip {rocket.VERSION}"; }}
"""
_STOPWATCH = """#!/bin/sh
: > "$1"; shift
"$@" > /tmp/.printed || { status=$?; cat /tmp/.printed; exit $status; }
cat /tmp/.printed
grep -q '^metric ' /tmp/.printed && exit
echo "on the rtl a workload has to time itself, since its shell does not run on the core" >&2
exit 77
"""
_RISCV_MACHINE = (243).to_bytes(2, "little")


def runtime(patches: Sequence[Path]) -> list[Recipe]:
    shell = programs.base(ARCHES[platform.machine()])
    return [shell, builds.simulator(patches), builds.supervisor()]


def _is_riscv(file: Path) -> bool:
    if file.is_symlink() or not file.is_file() or not file.stat().st_mode & 0o100:
        return False
    with file.open("rb") as stream:
        header = stream.read(20)
    return header.startswith(b"\x7fELF") and header[18:] == _RISCV_MACHINE


class RtlHost(LocalHost):
    def __init__(
        self, trees: Sequence[Recipe], *, seed: int, console: Path, boot: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self._trees, self._seed, self._console = trees, seed, console
        self._options = Options.of(boot)

    def open(self) -> None:
        self._held.enter_context(storage.machine(alone=False))
        made = tempfile.TemporaryDirectory(prefix="rtl-root-", dir=paths.cache())
        self._root = Path(self._held.enter_context(made))
        self._console.write_bytes(b"")
        self.install([])

    def install(self, trees: Sequence[Path]) -> None:
        super().install([*trees, *(each.ensure() for each in self._trees)])
        for file in filter(_is_riscv, [*(self._root / "usr").rglob("*")]):
            file.write_bytes(f"#!{builds.SIMULATOR}\n".encode() + file.read_bytes())
        stopwatch = self._root / programs.BIN.lstrip("/") / programs.STOPWATCH
        stopwatch.write_text(_STOPWATCH)
        stopwatch.chmod(0o755)
        # BusyBox starts its commands through this link.
        (self._root / "proc" / "self").mkdir(exist_ok=True)
        if not (link := self._root / "proc" / "self" / "exe").is_symlink():
            link.symlink_to("/usr/bin/busybox")
        for name, text in self._options.status.items():
            storage.write_atomic(self._root / "sys" / "kernel" / name, f"{text}\n")

    def _mounts(self) -> list[str]:
        return ["--bind", str(self._console), f"{builds.FOLDER}/log"]

    def run(self, script: str, *, timeout: float, measure: bool = False) -> Completed:
        limit = round(timeout * CYCLES_PER_SECOND)
        settings = self._options.settings | {"seed": self._seed, "cycle_limit": limit}
        text = "".join(f"{name} {value}\n" for name, value in settings.items())
        (self._root / builds.FOLDER.lstrip("/") / "settings").write_text(text)
        return super().run(_PRELUDE + script, timeout=timeout * _SLACK)
