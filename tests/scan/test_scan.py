# SPDX-License-Identifier: MIT
"""`leakbench scan`, on files assembled with flushes in known places."""

import contextlib
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from leakbench.build import root
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe
from leakbench.errors import BadInput
from leakbench.tools.scan import tree

pytestmark = pytest.mark.toolchain

SOURCE = r"""
.macro function name, body:vararg
    .type \name, @function
\name: \body
    .size \name, . - \name
.endm
.globl _start
_start:
function plain, clflush (%rax)
function prefixed, clflush %fs:8(%r12d, %ecx, 4)
function optimised, clflushopt 0x1000(%r9)
function write_back, clwb (%rdi)
function immediate, movl $0x38ae0f, %eax
function wide_immediate, movl $0x30ae0f66, %eax
function in_a_flush, clflush 0x38ae0f(%rax)
function ends_in_66, movb $0x66, %al
function after_66, clflush (%rbx)
function straddling, .byte 0xb0, 0x0f, 0xae, 0x38, 0xc0
function fence, sfence
function save, xsaveopt (%rax)
function restore, xrstor (%rax)
.byte 0x48, 0xb8 # swallows the next function, unless decoding starts at its symbol
function resumed, clflush (%rdx)
.type table, @object
table: .byte 0x0f, 0xae, 0x38
.size table, 3
.section .rodata
.byte 0x66, 0x0f, 0xae, 0x38
.data
.skip 8192
.byte 0x0f, 0xae, 0x3f
"""
CODE = [
    ("plain", "clflush", "instruction"),
    ("prefixed", "clflush", "instruction"),
    ("optimised", "clflushopt", "instruction"),
    ("write_back", "clwb", "instruction"),
    ("immediate", "clflush", "hidden"),
    ("wide_immediate", "clwb", "hidden"),
    ("in_a_flush", "clflush", "instruction"),
    ("in_a_flush", "clflush", "hidden"),
    ("after_66", "clflush", "instruction"),
    ("straddling", "clflush", "hidden"),
    ("resumed", "clflush", "instruction"),
    ("table", "clflush", "executable-data"),
]
BUILD = f"""cat > flushes.s <<'END'{SOURCE}END
as flushes.s -o /run/out/object
echo '.globl _start; .type _start, @function; _start: inc %eax; clflush (%eax); .size _start, 4' |
    as --32 -o narrow.o
ld -m elf_i386 narrow.o -o /run/out/narrow
cd /run/out
ld -z separate-code object -o program
ld -z noseparate-code object -o merged
ld -pie object -o pie
ld -shared object -o library
"""


@pytest.fixture(scope="module")
def built():
    return Recipe("flushes", BUILD, packages=ARCHES["x86_64"].compiler_packages).ensure()


def patched(source, target, offset, data):
    image = bytearray(source.read_bytes())
    image[offset : offset + len(data)] = data
    target.write_bytes(image)
    return target


@pytest.mark.parametrize(
    ("name", "kind", "rodata"),
    [
        ("program", "program", "data"),
        ("merged", "program", "executable-data"),
        ("pie", "program", "data"),
        ("library", "library", "data"),
        ("object", "object", "data"),
    ],
)
def test_each_pattern_gets_its_place(built, name, kind, rodata):
    (file,) = tree.scan([built / name]).files
    assert file.kind == kind
    assert [(s.symbol, s.flush, s.place) for s in file.sites if s.section == ".text"] == CODE
    assert {(s.section, s.flush, s.place) for s in file.sites if s.section != ".text"} == {
        (".rodata", "clflushopt", rodata),
        (".data", "clflush", "data"),
    }


def test_32_bit_code_has_no_rex_prefix(built):
    ((site,),) = (file.sites for file in tree.scan([built / "narrow"]).files)
    assert (site.place, site.symbol, site.decoded) == ("instruction", "_start", "clflush [eax]")


def test_without_sections_the_executable_segment_is_the_code(built, tmp_path):
    bare = patched(built / "program", tmp_path / "bare", 0x28, bytes(8))
    (file,) = tree.scan([patched(bare, bare, 0x3C, bytes(4))]).files
    assert [site.place for site in file.sites[:10]] == [place for _, _, place in CODE[:10]]
    assert file.sites[-1].place == "data"


def test_objdump_finds_the_same_instructions_in_openssl():
    root.require([*ARCHES["x86_64"].compiler_packages, "openssl-provider-legacy"])
    library = root.location() / "usr/lib/x86_64-linux-gnu/ossl-modules/legacy.so"
    line = root.command(["objdump", "-d", "/run/library"], read={"/run/library": library})
    listing = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    expected = re.findall(r"\t(clflush|clflushopt|clwb) ", listing)
    (file,) = tree.scan([library]).files
    assert [site.flush for site in file.sites if site.place == "instruction"] == expected != []


def test_a_folder_counts_each_file_once_and_says_what_it_left_out(project, built, tmp_path):
    folder = tmp_path / "system"
    (folder / "bin").mkdir(parents=True)
    program = Path(shutil.copy(built / "program", folder / "bin" / "a\x1b[2J"))
    os.link(program, folder / "hard")
    for name, target in {"loop": "loop", "up": ".", "outside": built, "lost": "none"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe")
    (folder / "text").write_bytes(b"\x0f\xae\x38")
    patched(program, folder / "arm", 18, (183).to_bytes(2, "little"))

    done = project.leakbench("scan", folder, program)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Skipped 1: it is for machine AARCH64" in done.stdout
    assert re.search(r"^clflush +instruction +5 +1 +1$", done.stdout, re.M)
    assert "write_back" in done.stdout and "straddling" not in done.stdout
    assert "and 3 more" in done.stdout
    assert "\x1b" not in done.stdout
    assert "straddling" in project.leakbench("scan", "--all", program).stdout

    (folder / "short").write_bytes(program.read_bytes()[:5000])
    done = project.leakbench("scan", "--json", folder)
    found = json.loads(done.stdout)
    assert (done.returncode, found["scanned"]) == (1, {"program": 1, "library": 0, "object": 0})
    assert [each["path"] for each in found["failed"]] == [str(folder / "short")]
    assert "short: it is cut short" in done.stderr
    assert sum(row["sites"] for row in found["totals"]) == len(found["files"][0]["sites"]) == 14


def test_a_named_file_that_cannot_be_scanned_is_bad_input(project, built, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "empty").touch()
    (tmp_path / "stub").write_bytes(b"\x7fELF\x02\x01")
    patched(built / "program", tmp_path / "arm", 18, (183).to_bytes(2, "little"))
    patched(built / "program", tmp_path / "core", 16, b"\x04")
    for name, said in {
        "absent": "No such file",
        "loop": "levels of symbolic links",
        "pipe": "not an ELF file",
        "empty": "not an ELF file",
        "stub": "damaged or cut short",
        "arm": "AARCH64, not x86",
        "core": "no program, library or object",
    }.items():
        with pytest.raises(BadInput, match=f"{name}: .*{said}"):
            tree.scan([tmp_path / name])
    done = project.leakbench("scan", "--json", built / "program", "stub")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@contextlib.contextmanager
def not_root():
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


def test_what_cannot_be_read_is_named(built, tmp_path, monkeypatch):
    Path(shutil.copy(built / "program", tmp_path)).chmod(0)
    (tmp_path / "closed").mkdir(mode=0)
    tmp_path.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    with not_root():
        failed = tree.scan([Path()]).failed
    assert failed == [tree.LeftOut(name, "Permission denied") for name in ("closed", "program")]


def test_damaged_headers_give_a_result_or_a_reason(built, tmp_path):
    whole, chance = (built / "pie").read_bytes(), random.Random(1)
    for number in range(200):
        image = bytearray(whole)
        for _ in range(12):
            image[chance.choice([chance.randrange(4, 700), -chance.randrange(1, 1600)])] = 0xFF
        (tmp_path / str(number)).write_bytes(image)
    found = tree.scan([tmp_path])
    assert len(found.files) + len(found.skipped) + len(found.failed) == 200
    assert found.files and found.failed
