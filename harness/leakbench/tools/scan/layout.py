# SPDX-License-Identifier: MIT
"""Which bytes of an x86 ELF file are code, and which others can be executed all the same."""

import struct
import zlib
from dataclasses import dataclass
from typing import BinaryIO, Literal

from elftools.common.exceptions import ELFError
from elftools.construct import ConstructError
from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.dynamic import DynamicSegment
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_DT_FLAGS_1
from elftools.elf.sections import SymbolTableSection

from leakbench.errors import BadInput, Unsupported

Kind = Literal["program", "library", "object"]

MAGIC = b"\x7fELF"
_PAGE = 4096
_BITS = {"EM_X86_64": 64, "EM_386": 32}
_SYMBOL = {64: "<IBxHQQ", 32: "<IIIBxH"}
_STT_OBJECT, _STT_FUNC = 1, 2
# pyelftools trusts the file's offsets and counts, so damage surfaces as any of these.
_DAMAGE = (
    ELFError,
    ConstructError,
    struct.error,
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    MemoryError,
    OSError,
    RecursionError,
    TypeError,
    ValueError,
    zlib.error,
)


@dataclass(frozen=True)
class Region:
    """A section or a symbol. A symbol is code if it is a function."""

    name: str
    span: range
    code: bool


@dataclass(frozen=True)
class Layout:
    """Every position is an offset in the file."""

    kind: Kind
    bits: int
    sections: list[Region]
    executable: list[range]  # whole pages, as the loader maps them


def read(file: BinaryIO, size: int) -> Layout:
    """Raises Unsupported for a sound file that holds no x86 program."""
    try:
        return _layout(ELFFile(file), size)
    except _DAMAGE:
        raise BadInput("its ELF headers are damaged or cut short") from None


def symbols(file: BinaryIO) -> list[Region]:
    """The functions and objects in code sections. Slow, so only for a file that needs them."""
    try:
        return _symbols(ELFFile(file))
    except _DAMAGE:
        raise BadInput("its symbol table is damaged") from None


def _layout(elf: ELFFile, size: int) -> Layout:
    if elf["e_machine"] not in _BITS:
        raise Unsupported(f"it is for machine {str(elf['e_machine']).removeprefix('EM_')}, not x86")
    if elf["e_type"] not in ("ET_EXEC", "ET_DYN", "ET_REL"):
        raise Unsupported("it is no program, library or object file")

    def span(start: int, length: int) -> range:
        if length and start + length > size:
            raise BadInput(f"it is cut short: it has {size} bytes, and needs {start + length}")
        return range(start, start + length)

    span(elf["e_phoff"], elf["e_phnum"] * elf["e_phentsize"])
    span(elf["e_shoff"], elf["e_shnum"] * elf["e_shentsize"])
    loaded = [(s, span(s["p_offset"], s["p_filesz"])) for s in elf.iter_segments("PT_LOAD")]
    code = [bytes_ for segment, bytes_ in loaded if bytes_ and segment["p_flags"] & P_FLAGS.PF_X]
    sections = [
        Region(each.name, span(each["sh_offset"], each["sh_size"]), _is_code(each["sh_flags"]))
        for each in elf.iter_sections()
        if each["sh_type"] not in ("SHT_NULL", "SHT_NOBITS")
    ]
    return Layout(
        _kind(elf),
        _BITS[elf["e_machine"]],
        sections or [Region("", each, code=True) for each in code],
        [range(each.start - each.start % _PAGE, each.stop + -each.stop % _PAGE) for each in code],
    )


def _is_code(flags: int) -> bool:
    return bool(flags & SH_FLAGS.SHF_EXECINSTR)


def _kind(elf: ELFFile) -> Kind:
    if elf["e_type"] != "ET_DYN":
        return "program" if elf["e_type"] == "ET_EXEC" else "object"
    tags = {
        tag["d_tag"]: tag["d_val"]
        for segment in elf.iter_segments()
        if isinstance(segment, DynamicSegment)
        for tag in segment.iter_tags()
    }
    # Older linkers set no flag, and the C library has an interpreter too.
    unflagged = any(True for _ in elf.iter_segments("PT_INTERP")) and "DT_SONAME" not in tags
    flagged = tags.get("DT_FLAGS_1", 0) & ENUM_DT_FLAGS_1["DF_1_PIE"]
    return "program" if flagged or unflagged else "library"


def _symbols(elf: ELFFile) -> list[Region]:
    sections = list(elf.iter_sections())
    shifts = {
        index: each["sh_offset"] - (0 if elf["e_type"] == "ET_REL" else each["sh_addr"])
        for index, each in enumerate(sections)
        if _is_code(each["sh_flags"])
    }
    found = []
    for table in (each for each in sections if isinstance(each, SymbolTableSection)):
        # pyelftools takes seconds over a compiler's symbols.
        names = table.stringtable.data()
        for entry in struct.iter_unpack(_SYMBOL[elf.elfclass], table.data()):
            if elf.elfclass == 64:
                name, info, section, value, size = entry
            else:
                name, value, size, info, section = entry
            if info & 0xF in (_STT_OBJECT, _STT_FUNC) and section in shifts:
                text = names[name : names.index(0, name)].decode(errors="replace")
                start = value + shifts[section]
                found.append(Region(text, range(start, start + size), info & 0xF == _STT_FUNC))
    return found
