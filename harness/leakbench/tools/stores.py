# SPDX-License-Identifier: MIT
"""Running the verifier on a program, and naming the instructions that it reports."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from leakbench import paths
from leakbench.build import programs, root
from leakbench.build.arch import ARCHES, Arch
from leakbench.build.recipe import Recipe
from leakbench.errors import BadInput, LeakbenchError, printable, suggest
from leakbench.formats import elf

WIDTHS = (1, 2, 4, 8, 16)
_PROGRAM = "/run/program"
_FUNCTION = re.compile(r"^([0-9a-f]+) <(.+)>:$")
_INSTRUCTION = re.compile(r"^ *([0-9a-f]+):\t(.*)$")


@dataclass(frozen=True)
class Site:
    """An instruction that stores. One that spans two blocks counts twice."""

    address: int
    function: str
    instruction: str
    source: str | None
    stores: int
    repeats: int
    blocks: list[int]  # the addresses of those that repeated


@dataclass(frozen=True)
class Trace:
    status: int  # the program's
    stores: int
    sites: list[Site]  # only those with repeats


def verifier() -> Recipe:
    script = f"""cd /run/in
gcc {programs.CFLAGS} -Iobserver -Ilib $(pkg-config --cflags glib-2.0) verifier/*.c \\
    observer/{{load,run,stores}}.c lib/shuffle.c -lunicorn -lglib-2.0 -o /run/out/verifier
"""
    inputs = {
        "verifier": paths.shipped() / "platforms/stores",
        "observer": paths.shipped() / "attacks/observer",
        "lib": paths.shipped() / "attacks/lib",
    }
    packages = ("gcc", "libc6-dev", "libglib2.0-dev", "libunicorn-dev", "pkgconf")
    return Recipe("verifier", script, inputs, packages)


def trace(
    program: Path,
    arguments: Sequence[str] = (),
    functions: Sequence[str] = (),
    width: int | None = None,
) -> Trace:
    """With `width`, silent stores in place of repeats. The program's output goes to stderr."""
    if width is not None and width not in WIDTHS:
        raise BadInput(f"--silent {width}: choose from {', '.join(map(str, WIDTHS))}")
    arch = ARCHES["aarch64" if elf.architecture(program) == "aarch64" else "x86_64"]
    elf.require_static(program, arch.name)
    built = verifier().ensure()
    root.require(arch.compiler_packages)
    starts, code = _disassemble(arch, program)
    for name in functions:
        if name not in starts.values():
            fix = suggest(name, set(starts.values())) if len(starts) > 9 else "do not strip it"
            fix = fix if len(fix) < 200 else "it may have been inlined"
            raise BadInput(f"--function: {program} has no '{printable(name)}'; {fix}")
    entries = ",".join(f"{address:x}" for address, name in starts.items() if name in functions)
    line = root.command(
        ["/run/verifier/verifier", str(width or 0), entries, _PROGRAM, *arguments],
        read={"/run/verifier": built, _PROGRAM: program.resolve(), "/run/here": Path.cwd()},
        cwd="/run/here",
    )
    done = subprocess.run(line, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise LeakbenchError(f"{program} was not traced to its end")
    status, *lines = done.stdout.splitlines()
    tallies = {int(pc, 16): rest for pc, *rest in map(str.split, lines)}
    if functions and not tallies:
        raise BadInput(f"{', '.join(functions)} stored nothing in this run; is it ever called?")
    repeating = sorted(pc for pc, (_, repeats, *_) in tallies.items() if int(repeats))
    sites = []
    for pc, source in zip(repeating, _sources(arch, program, repeating), strict=True):
        stores, repeats, *blocks = tallies[pc]
        function, instruction = code.get(pc, ("?", "?"))
        addresses = sorted(int(block, 16) for block in blocks)
        sites.append(Site(pc, function, instruction, source, int(stores), int(repeats), addresses))
    return Trace(int(status), sum(int(each[0]) for each in tallies.values()), sites)


def _binutil(arch: Arch, program: Path, words: list[str], given: str = "") -> list[str]:
    line = root.command(
        [arch.prefix + words[0], *words[1:], _PROGRAM], read={_PROGRAM: program.resolve()}
    )
    done = subprocess.run(line, input=given, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise BadInput(f"{program} is damaged ({done.stderr.strip()[-200:]}); build it again")
    return done.stdout.splitlines()


def _disassemble(arch: Arch, program: Path) -> tuple[dict[int, str], dict[int, tuple[str, str]]]:
    """Each function's name by its start, and each instruction's function and text."""
    starts, code, function = {}, {}, "?"
    for line in _binutil(arch, program, ["objdump", "-d", "--no-show-raw-insn"]):
        if found := _INSTRUCTION.match(line):
            code[int(found[1], 16)] = (function, " ".join(found[2].split()))
        elif found := _FUNCTION.match(line):
            starts[int(found[1], 16)] = function = found[2]
    return starts, code


def _sources(arch: Arch, program: Path, addresses: Sequence[int]) -> list[str | None]:
    lines = _binutil(arch, program, ["addr2line", "-se"], "".join(f"{a:x}\n" for a in addresses))
    return [None if "?" in line else line.partition(" (discriminator")[0] for line in lines]
