# SPDX-License-Identifier: MIT
"""Just enough ELF to tell whether a program can run alone on a machine."""

import io
from pathlib import Path
from typing import BinaryIO

from elftools.common.exceptions import ELFParseError
from elftools.common.utils import struct_parse
from elftools.elf.structs import ELFStructs

from leakbench.errors import BadInput

_MACHINES = {"EM_X86_64": "x86_64", "EM_AARCH64": "aarch64", "EM_RISCV": "riscv64"}
_ELF64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
MAX_BYTES = 128 << 20

# ELFFile would also read the section table, which a program does not need in order to run.
_STRUCTS = ELFStructs(little_endian=True, elfclass=64)
_STRUCTS.create_basic_structs()
_STRUCTS.create_advanced_structs()


def architecture(path: Path) -> str | None:
    try:
        with path.open("rb") as stream:
            return _MACHINES.get(struct_parse(_STRUCTS.Elf_Ehdr, stream).e_machine)
    except ELFParseError:
        return None
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None


def require_static(path: Path, arch: str) -> None:
    fix = f"build it with `{arch}-linux-gnu-gcc -static`"
    if require_program(path, arch, fix):
        raise BadInput(f"{path} is not statically linked; {fix}")


def require_program(path: Path, arch: str, fix: str) -> bool:
    """Whether it is dynamic."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path} is larger than {MAX_BYTES >> 20} MiB; strip it")
        image = path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if not image.startswith(_ELF64_LITTLE_ENDIAN):
        raise BadInput(f"{path} is not a 64-bit Linux program; {fix}")
    try:
        machine, kinds = _machine_and_segment_kinds(io.BytesIO(image))
    except (ELFParseError, OverflowError):
        raise BadInput(f"{path} is cut short; {fix}") from None
    if (found := _MACHINES.get(machine, "another architecture")) != arch:
        raise BadInput(f"{path} is built for {found}, and the machine is {arch}; {fix}")
    if not kinds:
        raise BadInput(f"{path} is not statically linked, nor dynamically; {fix}")
    return "PT_INTERP" in kinds


def _machine_and_segment_kinds(stream: BinaryIO) -> tuple[str, set[str]]:
    header = struct_parse(_STRUCTS.Elf_Ehdr, stream)
    offsets = (header.e_phoff + index * header.e_phentsize for index in range(header.e_phnum))
    return header.e_machine, {struct_parse(_STRUCTS.Elf_Phdr, stream, at).p_type for at in offsets}
