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


def loader_and_libraries(program: Path, arch: Arch) -> tuple[str, dict[str, Path]]:
    """Where it expects its loader, and each file by the name that it asks for."""
    loader, wanted, inherited = _demands(program)
    waiting = [(name, inherited) for name in [loader, *wanted]]
    found: dict[str, Path] = {}
    known = _known()
    for name, folders in waiting:
        if name in found:
            continue
        usable = (each for each in _candidates(name, folders, known, arch) if each.is_file())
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
    """Its loader, its libraries, and the folders that it names for them."""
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
    named = ":".join(tag[key] for tag in tags for key in ("rpath", "runpath") if key in tag)
    folders = re.sub(r"\$\{?ORIGIN\}?", lambda _: str(path.resolve().parent), named).split(":")
    return loader, [tag["needed"] for tag in tags if "needed" in tag], folders


def _known() -> list[tuple[str, str]]:
    """The loader's cache, as names and files."""
    if not (ldconfig := shutil.which("ldconfig", path="/sbin:/usr/sbin")):
        return []
    listing = subprocess.run([ldconfig, "-p"], capture_output=True, text=True).stdout
    return re.findall(r"^\t(\S+) .* => (.+)$", listing, re.MULTILINE)


def _candidates(
    name: str, folders: list[str], known: list[tuple[str, str]], arch: Arch
) -> Iterator[Path]:
    base = Path(name).name
    if base != name:
        yield Path(name)
    given = [*os.environ.get("LD_LIBRARY_PATH", "").split(":"), *folders]
    yield from (Path(folder, base) for folder in given if folder)
    yield from (Path(file) for its, file in known if its == base)
    yield from (Path(f"/usr/{arch.triple}/lib", base), Path(f"/usr/lib/{arch.triple}", base))
