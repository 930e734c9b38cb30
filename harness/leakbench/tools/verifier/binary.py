# SPDX-License-Identifier: MIT
"""The symbols, instructions and source lines of a program or a library."""

import re
import struct
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from leakbench.build import root
from leakbench.build.arch import Arch
from leakbench.errors import BadInput

UNKNOWN = "?"
_LABEL = re.compile(r"^[0-9a-f]+ <([^@\n]+).*>:$", re.MULTILINE)
_STT_GNU_IFUNC = 10
_CODE_TYPES = (0, 2, _STT_GNU_IFUNC)  # assembly often leaves a function without a type
_SHF_EXECINSTR = 4
_IRELATIVE = (37, 1032)  # x86-64's and arm64's
_LOOKAHEAD = 16


@dataclass(frozen=True)
class CodeSymbol:
    name: str
    address: int
    size: int
    ifunc: bool


@dataclass(frozen=True)
class Disassembled:
    function: str
    text: str
    following: list[str]


class Binary:
    def __init__(self, path: Path, arch: Arch, library: str | None = None) -> None:
        self.path, self.arch, self.library = path, arch, library
        self.symbols: list[CodeSymbol] = []
        self.resolvers: set[int] = set()  # of its IFUNCs
        self.stripped = True
        try:
            with path.open("rb") as stream:
                self._read(ELFFile(stream))
        except (ELFError, struct.error, ValueError, OverflowError) as error:
            raise BadInput(f"{path} is damaged ({error}); build it again") from None

    def _read(self, file: ELFFile) -> None:
        sections = list(file.iter_sections())
        code = {index for index, each in enumerate(sections) if each["sh_flags"] & _SHF_EXECINSTR}
        # By hand, because pyelftools takes seconds over a large library's tables.
        for section in sections:
            if section["sh_type"] == "SHT_RELA":
                entries = struct.iter_unpack("<QIIQ", section.data())
                self.resolvers |= {to for _, kind, _, to in entries if kind in _IRELATIVE}
            elif section["sh_type"] in ("SHT_SYMTAB", "SHT_DYNSYM"):
                self.stripped &= section["sh_type"] == "SHT_DYNSYM"
                names = file.get_section(section["sh_link"]).data()
                self.symbols += _symbols(section.data(), names, code)
        self.resolvers |= {symbol.address for symbol in self.symbols if symbol.ifunc}

    def addresses(self, names: Iterable[str]) -> set[int]:
        wanted = set(names)
        return {symbol.address for symbol in self.symbols if symbol.name in wanted}

    def names_around(self, address: int) -> set[str]:
        return {each.name for each in self.symbols if 0 <= address - each.address < each.size}

    @cached_property
    def disassembly(self) -> list[tuple[str, str]]:
        """Each function's name and text."""
        _, *parts = _LABEL.split(self._binutil(["objdump", "-d", "--no-show-raw-insn"]))
        return list(zip(parts[::2], parts[1::2], strict=True))

    def instructions(self, addresses: Iterable[int]) -> dict[int, Disassembled]:
        wanted, found = {f"{address:x}": address for address in addresses}, {}
        for label, body in self.disassembly:
            lines = body.splitlines()
            for index, line in enumerate(lines):
                if (address := wanted.get(line.partition(":")[0].lstrip())) is None:
                    continue
                text, *following = map(_text, lines[index : index + _LOOKAHEAD])
                # In a stripped file, the label is only that of the nearest export.
                named = not self.stripped or self.names_around(address)
                found[address] = Disassembled(label if named else UNKNOWN, text, following)
        return found

    def sources(self, addresses: Sequence[int]) -> list[str | None]:
        given = "".join(f"{address:x}\n" for address in addresses)
        lines = self._binutil(["addr2line", "-se"], given).splitlines()
        return [None if "?" in line else line.partition(" (discriminator")[0] for line in lines]

    def _binutil(self, words: list[str], given: str = "") -> str:
        argv = [self.arch.prefix + words[0], *words[1:], "/run/file"]
        line = root.command(argv, read={"/run/file": self.path.resolve()})
        done = subprocess.run(line, input=given, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise BadInput(f"{self.path} is damaged ({done.stderr.strip()[-200:]}); build it again")
        return done.stdout


def _symbols(table: bytes, names: bytes, code: set[int]) -> Iterator[CodeSymbol]:
    for at, info, _, section, address, size in struct.iter_unpack("<IBBHQQ", table):
        if section in code and info & 15 in _CODE_TYPES:
            name = names[at : names.index(0, at)].decode(errors="replace").partition("@")[0]
            if name and not name.startswith("$"):  # arm64 marks code and data with $x and $d
                yield CodeSymbol(name, address, size, info & 15 == _STT_GNU_IFUNC)


def _text(line: str) -> str:
    return " ".join(line.partition(":")[2].split())
