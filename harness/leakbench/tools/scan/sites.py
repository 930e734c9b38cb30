# SPDX-License-Identifier: MIT
"""The flush patterns of one ELF file, each with what it really is."""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import BinaryIO, Literal

from leakbench.tools.scan import decode, layout

Place = Literal["instruction", "hidden", "executable-data", "data"]
PLACES: tuple[Place, ...] = ("instruction", "hidden", "executable-data", "data")


@dataclass(frozen=True)
class FlushSite:
    offset: int  # of the opcode, after any prefixes
    flush: str
    place: Place
    section: str | None
    symbol: str | None = None
    decoded: str | None = None  # in code, the instruction in which the opcode starts


def find(file: BinaryIO) -> tuple[layout.Kind, list[FlushSite]]:
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
        parts = layout.read(file, len(image))
        return parts.kind, list(_sites(file, image, parts))


def _sites(file: BinaryIO, image: mmap.mmap, parts: layout.Layout) -> Iterator[FlushSite]:
    symbols = cache(lambda: layout.symbols(file))
    boundary = 0  # the last instruction found, so that no code is decoded twice
    for offset, flush in list(decode.patterns(image, parts.bits)):
        section = next((each for each in parts.sections if offset in each.span), None)
        where = (section.name or None) if section else None
        if not (section and section.code):
            executable = any(offset in pages for pages in parts.executable)
            yield FlushSite(offset, flush, "executable-data" if executable else "data", where)
            continue
        owner = next((each for each in symbols() if offset in each.span), None)
        name = owner.name if owner else None
        if owner and not owner.code:
            yield FlushSite(offset, flush, "executable-data", where, name)
            continue
        starts = (s.span.start for s in symbols() if s.code and s.span.start <= offset)
        start = max(section.span.start, boundary, *starts)
        instruction = decode.covering(image, parts.bits, start, offset)
        boundary = instruction.ip
        real = decode.flush_at(image, instruction, offset)
        place: Place = "instruction" if real else "hidden"
        yield FlushSite(offset, real or flush, place, where, name, f"{instruction:n}")
