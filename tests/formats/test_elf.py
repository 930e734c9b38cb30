# SPDX-License-Identifier: MIT
"""Which files count as a static program for a machine."""

import struct
from pathlib import Path

import pytest

from leakbench.errors import BadInput
from leakbench.formats import elf

LOAD, DYNAMIC, INTERP = 1, 2, 3
X86_64, AARCH64, POWER = 62, 183, 21


def image(*segments: int, machine: int = X86_64, table: int = 64) -> bytes:
    """Its section table lies beyond its end, which Linux does not mind."""
    fields = (3, machine, 1, 0, table, 1 << 20, 0, 64, 56, len(segments), 64, 9, 8)
    header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\x02\x01\x01", *fields)
    return header + b"".join(struct.pack("<I52x", kind) for kind in segments)


def written(folder: Path, content: bytes) -> Path:
    (folder / "program").write_bytes(content)
    return folder / "program"


@pytest.mark.parametrize("segments", [(LOAD,), (LOAD, DYNAMIC)], ids=["static", "static-pie"])
def test_a_static_program_is_accepted(tmp_path: Path, segments: tuple[int, ...]) -> None:
    elf.require_static(written(tmp_path, image(*segments)), "x86_64")


REFUSED = {
    "empty": (b"", "not a 64-bit Linux program"),
    "script": (b"#!/bin/sh\n", "not a 64-bit Linux program"),
    "32-bit": (image(LOAD).replace(b"ELF\x02", b"ELF\x01"), "not a 64-bit Linux program"),
    "half a header": (image(LOAD)[:30], "cut short"),
    "half a table": (image(LOAD, LOAD)[:120], "cut short"),
    "table out of reach": (image(LOAD, table=2**64 - 1), "cut short"),
    "arm": (image(LOAD, machine=AARCH64), "built for aarch64, and the machine is x86_64"),
    "power": (image(LOAD, machine=POWER), "built for another architecture"),
    "dynamic": (image(INTERP, LOAD, DYNAMIC), "not statically linked"),
    "object": (image(), "not statically linked"),
}


@pytest.mark.parametrize(("content", "reason"), REFUSED.values(), ids=list(REFUSED))
def test_any_other_file_is_refused(tmp_path: Path, content: bytes, reason: str) -> None:
    with pytest.raises(BadInput, match=reason):
        elf.require_static(written(tmp_path, content), "x86_64")


def test_the_architecture_is_named_if_it_is_known(tmp_path: Path) -> None:
    assert elf.architecture(written(tmp_path, image(machine=AARCH64))) == "aarch64"
    assert elf.architecture(written(tmp_path, image(machine=POWER))) is None
    assert elf.architecture(written(tmp_path, b"#!/bin/sh\n")) is None
    with pytest.raises(BadInput, match="cannot read"):
        elf.architecture(tmp_path / "absent")
