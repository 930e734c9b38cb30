# SPDX-License-Identifier: MIT
"""The bytes that decode as a flush, and the instructions that a program has in their place."""

import re
from collections.abc import Iterator
from mmap import mmap

from iced_x86 import Decoder, Instruction, Mnemonic

FLUSHES = {Mnemonic.CLFLUSH: "clflush", Mnemonic.CLFLUSHOPT: "clflushopt", Mnemonic.CLWB: "clwb"}
LONGEST = 15

# 0F AE with a memory operand, and 6 or 7 in the register field.
_OPCODE = re.compile(rb"\x0f\xae[\x30-\x3f\x70-\x7f\xb0-\xbf]")
_LEGACY_PREFIXES = frozenset(b"\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3")
_PREFIXES = {32: _LEGACY_PREFIXES, 64: _LEGACY_PREFIXES | frozenset(range(0x40, 0x50))}


def patterns(image: mmap, bits: int) -> Iterator[tuple[int, str]]:
    """Each opcode that some jump would run as a flush, named with all the prefixes it can take."""
    for match in _OPCODE.finditer(image):
        opcode, name = match.start(), None
        for start in range(opcode, max(opcode - LONGEST, -1), -1):
            if start < opcode and image[start] not in _PREFIXES[bits]:
                break
            decoded = Decoder(bits, image[start : start + LONGEST]).decode()
            name = FLUSHES.get(decoded.mnemonic, name)
        if name:
            yield opcode, name


def covering(image: mmap, bits: int, start: int, offset: int) -> Instruction:
    """The instruction that holds the byte at `offset`, decoding one after another from `start`."""
    decoder = Decoder(bits, image[start : offset + LONGEST], ip=start)
    instruction = decoder.decode()
    while decoder.position <= offset - start:
        decoder.decode_out(instruction)
    return instruction


def flush_at(image: mmap, instruction: Instruction, opcode: int) -> str | None:
    """Its name if it is a flush with that opcode, and not one whose address holds another's."""
    own = image.find(b"\x0f", instruction.ip, instruction.next_ip)
    return FLUSHES.get(instruction.mnemonic) if own == opcode else None
