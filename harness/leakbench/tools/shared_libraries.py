# SPDX-License-Identifier: MIT
"""The files that a dynamic program needs, found as its loader would, without running either."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.dynamic import DynamicSegment
from elftools.elf.elffile import ELFFile
from elftools.elf.segments import InterpSegment

from leakbench.build.arch import Arch
from leakbench.errors import BadInput, printable
from leakbench.formats import elf


def loader_and_libraries(
    program: Path, arch: Arch, system: Path = Path("/")
) -> tuple[str, dict[str, Path]]:
    """Where it expects its loader, and each file by the name that it asks for.

    The loader and the libraries of the usual folders come from the tree at `system`.
    """
    loader, wanted, inherited = _demands(program)
    waiting = [(name, inherited) for name in [loader, *wanted]]
    found: dict[str, Path] = {}
    known = _known() if system == Path("/") else []
    for name, folders in waiting:
        if name in found:
            continue
        usable = filter(Path.is_file, _candidates(name, folders, known, arch, system))
        if not (file := next((f for f in usable if elf.architecture(f) == arch.name), None)):
            raise BadInput(
                f"{program} needs {printable(name)} for {arch.name}, which is not on this machine; "
                "add its folder to LD_LIBRARY_PATH, or link with -static"
            )
        found[name] = file
        _, more, its_folders = _demands(file)
        waiting += [(each, [*its_folders, *inherited]) for each in more]
    return loader, found


def _demands(path: Path) -> tuple[str, list[str], list[str]]:
    """Its loader, its libraries, and the folders to search before the usual ones."""
    loader, tags = "", []
    try:
        with path.open("rb") as stream:
            for segment in ELFFile(stream).iter_segments():
                if isinstance(segment, InterpSegment):
                    loader = segment.get_interp_name()
                elif isinstance(segment, DynamicSegment):
                    tags = [vars(tag) for tag in segment.iter_tags()]
    except ELFError as error:
        raise BadInput(f"{path} is damaged ({error}); build it again") from None
    rpath, runpath = ([tag[key] for tag in tags if key in tag] for key in ("rpath", "runpath"))
    # LD_LIBRARY_PATH overrides RUNPATH, but not the older RPATH.
    named = ":".join([*([] if runpath else rpath), os.environ.get("LD_LIBRARY_PATH", ""), *runpath])
    folders = re.sub(r"\$\{?ORIGIN\}?", lambda _: str(path.resolve().parent), named).split(":")
    return loader, [tag["needed"] for tag in tags if "needed" in tag], folders


def _known() -> list[tuple[str, str]]:
    """The loader's cache, as names and files."""
    if not (ldconfig := shutil.which("ldconfig", path="/sbin:/usr/sbin")):
        return []
    listing = subprocess.run([ldconfig, "-p"], capture_output=True, text=True).stdout
    return re.findall(r"^\t(\S+) .* => (.+)$", listing, re.MULTILINE)


def _candidates(
    name: str, folders: list[str], known: list[tuple[str, str]], arch: Arch, system: Path
) -> Iterator[Path]:
    base = Path(name).name
    if base != name:
        yield system / name[1:] if name.startswith("/") else Path(name)
    yield from (Path(folder, base) for folder in folders if folder)
    yield from (Path(file) for its, file in known if its == base)
    yield from (system / f"usr/{arch.triple}/lib" / base, system / f"usr/lib/{arch.triple}" / base)
