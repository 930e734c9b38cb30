# SPDX-License-Identifier: MIT
"""A copy of a defense's toolchain that works on this machine, outside the Debian root."""

import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from leakbench.build import root, supply
from leakbench.build.arch import ARCHES
from leakbench.build.compiler import toolchain
from leakbench.build.destination import filling
from leakbench.catalog.manifests import Defense
from leakbench.errors import BadInput, LeakbenchError

_SCRIPT = "export"
_TRIAL = '#include <stdio.h>\nint main(void) { return puts("") < 0; }\n'
# What a compiler says when the system has no C headers, start files or libgcc.
_SYSTEM_FILES = ("stdio.h", "crt1.o", "crtbegin", "-lgcc")


def builds_one(defense: Defense) -> bool:
    return bool(defense.toolchain and defense.toolchain.build and defense.cc)


def install(defense: Defense, folder: Path) -> list[str]:
    """Fill `folder`, and return the command that compiles with it."""
    recipe = toolchain(defense)
    with filling(folder) as partial:
        supply.build([recipe])
        shutil.copytree(recipe.output, partial, symlinks=True, dirs_exist_ok=True)
        script = partial / _SCRIPT
        # The script builds the flags of `cc` into its program.
        words = None
        if script.is_file() and os.access(script, os.X_OK):
            script.unlink()
            _export(defense, recipe.output, partial)
            words = 1
        _try(_command(defense, partial)[:words])
    return _command(defense, folder)[:words]


def _command(defense: Defense, folder: Path) -> list[str]:
    arch = ARCHES[platform.machine()]
    values = {"cc": arch.cc, "target": arch.triple, "folder": defense.folder, "toolchain": folder}
    words = shlex.split(defense.cc or "")
    for name, value in values.items():
        words = [word.replace(f"{{{name}}}", str(value)) for word in words]
    return words


def _export(defense: Defense, built: Path, partial: Path) -> None:
    line = root.command(
        [f"/run/in/toolchain/{_SCRIPT}"],
        read={"/run/in/toolchain": built},
        write={"/run/out": partial},
        env={"OUT": "/run/out", "CC": defense.cc or ""},
    )
    if said := _failure(line):
        raise LeakbenchError(f"the `{_SCRIPT}` of {defense.name} failed: {said[-1]}")


def _try(compiler: list[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="leakbench-") as folder:
        Path(folder, "trial.c").write_text(_TRIAL)
        said = _failure([*compiler, "trial.c", "-o", "trial"], folder)
    if any(name in line for line in said for name in _SYSTEM_FILES):
        raise BadInput(
            "this system lacks the C headers or libraries to compile against; "
            "run `sudo apt-get install gcc libc6-dev`"
        )
    if said:
        cause = next((line for line in said if "error" in line), said[-1])
        raise LeakbenchError(f"{Path(compiler[0]).name} does not work on this system: {cause}")


def _failure(line: list[str], cwd: str | None = None) -> list[str]:
    """The lines that it printed, if it failed."""
    try:
        done = subprocess.run(
            line, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
        )
    except OSError as error:
        return [f"{Path(line[0]).name}: {error.strerror}"]
    if not done.returncode:
        return []
    return (done.stdout + done.stderr).strip().splitlines() or [f"exit status {done.returncode}"]
