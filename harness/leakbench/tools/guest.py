# SPDX-License-Identifier: MIT
"""A user's program with its files, as `leakbench exec` takes it into a twin and out again."""

import math
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from leakbench.build.arch import Arch
from leakbench.errors import BadInput, LeakbenchError, printable
from leakbench.formats import elf
from leakbench.hosts import settings
from leakbench.hosts.twin.host import TwinHost
from leakbench.tools.shared_libraries import loader_and_libraries

_LIBRARIES = "/opt/.libraries"
_STDIN = "/opt/.stdin"
# These lead into /usr there.
_LINKS = ("bin", "sbin", "lib", "lib64")


class GuestProgram:
    """A tree to lay over the twin's root, and the shell line that runs the program in it."""

    def __init__(self, tree: Path, command: Sequence[str], arch: Arch) -> None:
        self.tree, self._redirection = tree, ""
        self._variables: dict[str, str] = {}
        name = command[0]
        program = Path(name if Path(name).is_file() else shutil.which(name) or name)
        self._words = [f"/opt/{program.name}", *command[1:]]
        if elf.require_program(program, arch.name, f"build it with `{arch.cc}`"):
            loader, files = loader_and_libraries(program, arch)
            for wanted, file in files.items():
                self._put(file, wanted if "/" in wanted else f"{_LIBRARIES}/{wanted}")
            self._put(files[loader], loader).chmod(0o755)
            self._variables["LD_LIBRARY_PATH"] = _LIBRARIES
        self._put(program, self._words[0]).chmod(0o755)

    def copy(self, path: Path) -> None:
        """To the same path, which there too starts from the program's working folder."""
        if Path("/tmp", path).resolve().parts[1:2] in [(), ("proc",), ("sys",), ("dev",)]:
            raise BadInput(f"--copy {path}: the twin has its own; copy it to a file first")
        self._put(path, str(path))

    def read_from(self, path: Path) -> None:
        self._put(path, _STDIN, stream=True)
        self._redirection = f"< {_STDIN}"

    def export(self, assignment: str) -> None:
        if not (found := re.fullmatch(r"([A-Za-z_][A-Za-z0-9_]*)=(.*)", assignment, re.DOTALL)):
            raise BadInput(f"--env {printable(assignment)}: write it as NAME=VALUE")
        name, value = found.groups()
        if name == "LD_LIBRARY_PATH" and name in self._variables:
            value += f":{_LIBRARIES}"
        self._variables[name] = value

    def line(self, launcher: str) -> str:
        exports = (f"export {name}={shlex.quote(text)}\n" for name, text in self._variables.items())
        return f"{''.join(exports)}exec {launcher} {shlex.join(self._words)} {self._redirection}"

    def _put(self, source: Path, inside: str, *, stream: bool = False) -> Path:
        parts = Path(os.path.normpath(Path("/tmp", inside))).parts[1:]
        copy = self.tree.joinpath(*["usr"] * (parts[0] in _LINKS), *parts)
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            if stream:
                copy.write_bytes(source.read_bytes())
            elif source.is_dir():
                shutil.copytree(source, copy, dirs_exist_ok=True, ignore=self._itself)
            else:
                shutil.copy(source, copy)
        except OSError as error:
            raise BadInput(f"cannot copy {source}: {error.strerror or error}") from None
        return copy

    def _itself(self, folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name).resolve() == self.tree.resolve()]


def fetch(host: TwinHost, path: Path) -> None:
    """A file or a folder, to the same relative path here; any other, to its name."""
    here = Path(path.name) if path.is_absolute() or ".." in path.parts else path
    inside = Path("/tmp", path)
    search = f"{settings.ENVIRONMENT}find -H {shlex.quote(str(inside))} -type f -print0"
    listed = host.run(search, timeout=math.inf)
    if listed.status:
        raise LeakbenchError(f"--fetch {path}: the program left no such file")
    for name in map(os.fsdecode, listed.stdout.split(b"\0")[:-1]):
        copy = here / Path(name).relative_to(inside)
        done = host.run(f"{settings.ENVIRONMENT}cat {shlex.quote(name)}", timeout=math.inf)
        settings.require_success(done, f"fetching {printable(name)}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(done.stdout)
