# SPDX-License-Identifier: MIT
"""Whose libraries a dynamic program runs with: this machine's, or else the Debian root's."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerDefSection, GNUVerNeedSection

from leakbench.build import root
from leakbench.build.arch import Arch
from leakbench.errors import BadInput, notice, printable
from leakbench.tools.shared_libraries import loader_and_libraries


def find(program: Path, arch: Arch) -> dict[str, Path]:
    """Each file by its name, the loader first."""
    try:
        return _complete(program, arch, Path("/"))
    except BadInput as here:
        try:
            found = _complete(program, arch, root.location())
        except BadInput as there:
            # If this machine's libc does not fit, the root's complaint is the one to act on.
            foreign = "/ld-linux" in str(here) or "GLIBC_" in str(here)
            raise (there if foreign else here) from None
    notice(f"this machine's libraries do not fit {program}; it runs with the Debian root's")
    return found


def _complete(program: Path, arch: Arch, system: Path) -> dict[str, Path]:
    _, asked = loader_and_libraries(program, arch, system)
    found: dict[str, Path] = {}
    for name, file in asked.items():
        found.setdefault(Path(name).name, file)
    defined = {name: set(_defined(file)) for name, file in found.items()}
    for file in [program, *found.values()]:
        for name, version in _needed(file):
            # The loader accepts a library that has no versions at all.
            if defined.get(name) and version not in defined[name]:
                raise BadInput(
                    f"{file} needs version {printable(version)}, which {found[name]} lacks; "
                    "build it on this machine, or link with -static"
                )
    return found


def _defined(path: Path) -> Iterator[str]:
    with path.open("rb") as stream, suppress(ELFError):  # the loader will say what is damaged
        for section in ELFFile(stream).iter_sections():
            if isinstance(section, GNUVerDefSection):
                yield from (next(names).name for _, names in section.iter_versions())


def _needed(path: Path) -> Iterator[tuple[str, str]]:
    with path.open("rb") as stream, suppress(ELFError):
        for section in ELFFile(stream).iter_sections():
            if isinstance(section, GNUVerNeedSection):
                for library, versions in section.iter_versions():
                    yield from ((library.name or "", version.name) for version in versions)
