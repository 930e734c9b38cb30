# SPDX-License-Identifier: MIT
"""Running the verifier on a program, and naming the instructions that it reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from leakbench.build import root
from leakbench.build.arch import ARCHES
from leakbench.errors import BadInput, LeakbenchError, printable, suggest
from leakbench.formats import elf
from leakbench.tools.verifier import dispatch, libraries
from leakbench.tools.verifier.binary import UNKNOWN, Binary, Disassembled
from leakbench.tools.verifier.control import is_control
from leakbench.tools.verifier.emulation import Emulation, emulate
from leakbench.tools.verifier.emulation import verifier as verifier

WIDTHS = (1, 2, 4, 8, 16)


@dataclass(frozen=True)
class Site:
    """An instruction that stores. One that spans two blocks counts twice."""

    address: int  # as its file has it
    function: str
    instruction: str
    source: str | None
    stores: int
    repeats: int
    blocks: list[int]  # the addresses of those that repeated
    control: bool = False  # it stores a return address, a frame record or the stack canary
    library: str | None = None  # None in the program itself
    allowed: bool = False


@dataclass(frozen=True)
class Dispatch:
    """Counted code in whose place a real CPU may run other code."""

    name: str  # of an IFUNC, or of a file
    kind: str  # "function" or "file"
    library: str | None
    allowed: bool = False


@dataclass(frozen=True)
class Trace:
    status: int  # the program's
    stores: int
    sites: list[Site]  # only those with repeats
    dispatched: list[Dispatch] = field(default_factory=list)

    @property
    def repeats(self) -> dict[str, int]:
        """By kind: `control`, `allowed`, and the `other` ones, which fail the gate."""
        counts = {"control": 0, "allowed": 0, "other": 0}
        for site in self.sites:
            kind = "control" if site.control else "allowed" if site.allowed else "other"
            counts[kind] += site.repeats
        return counts

    @property
    def passed(self) -> bool:
        accepted = all(each.allowed for each in self.dispatched)
        return accepted and not self.status and not self.repeats["other"]


def trace(
    program: Path,
    arguments: Sequence[str] = (),
    functions: Sequence[str] = (),
    width: int | None = None,
    *,
    allow: Sequence[str] = (),
    allow_dispatch: Sequence[str] = (),
) -> Trace:
    """With `width`, silent stores in place of repeats. The program's output goes to stderr.

    `allow` and `allow_dispatch` are shell-style patterns for NAME or LIBRARY:NAME.
    """
    if width is not None and width not in WIDTHS:
        raise BadInput(f"--silent {width}: choose from {', '.join(map(str, WIDTHS))}")
    arch = ARCHES["aarch64" if elf.architecture(program) == "aarch64" else "x86_64"]
    dynamic = elf.require_program(program, arch.name, f"build it with `{arch.cc}`")
    root.require(arch.compiler_packages)
    main = Binary(program, arch)
    files = libraries.find(program, arch) if dynamic else {}
    shared = [Binary(file, arch, name) for name, file in files.items()]
    _require_functions(functions, [main, *shared])
    run = emulate(main, shared, arguments, functions, width)
    if functions and not run.tallies:
        if run.status:
            raise LeakbenchError(f"{program} ended with status {run.status}")
        raise BadInput(f"{', '.join(functions)} stored nothing in this run; is it ever called?")
    sites = [site for binary in run.binaries for site in _sites(run, binary, allow)]
    stores = sum(tally.stores for tally in run.tallies)
    return Trace(run.status, stores, sites, _dispatched(run, allow_dispatch))


def _require_functions(functions: Sequence[str], binaries: Sequence[Binary]) -> None:
    names = {symbol.name for binary in binaries for symbol in binary.symbols}
    for name in functions:
        if name not in names:
            fix = suggest(name, names) if len(names) > 9 else ""
            fix = fix if 0 < len(fix) < 200 else "it may have been inlined"
            if binaries[0].stripped:
                fix = "do not strip it" + (f", or {fix}" if fix.endswith("?") else "")
            raise BadInput(f"--function: {binaries[0].path} has no '{printable(name)}'; {fix}")


def _matches(patterns: Sequence[str], name: str, library: str | None) -> bool:
    # A pattern for functions must not take in a library whose name starts like them.
    full = [each for each in patterns if library and ":" in each]
    return any(fnmatchcase(name, each) for each in patterns) or any(
        fnmatchcase(f"{library}:{name}", each) for each in full
    )


def _sites(run: Emulation, binary: Binary, allow: Sequence[str]) -> Iterator[Site]:
    tallies = [each for each in run.tallies if each.repeats and each.place[0] is binary]
    if not tallies:
        return
    tallies.sort(key=lambda tally: tally.place[1])
    addresses = [tally.place[1] for tally in tallies]
    instructions = binary.instructions(addresses)
    for tally, address, source in zip(tallies, addresses, binary.sources(addresses), strict=True):
        instruction = instructions.get(address, Disassembled(UNKNOWN, UNKNOWN, []))
        function = instruction.function
        if function == UNKNOWN and tally.chosen and tally.chosen[0] is binary:
            function = dispatch.ifunc_name(run, tally.chosen)
        yield Site(
            address,
            function,
            instruction.text,
            source,
            tally.stores,
            tally.repeats,
            tally.blocks,
            control=is_control(tally, instruction),
            library=binary.library,
            allowed=_matches(allow, function, binary.library),
        )


def _dispatched(run: Emulation, allow: Sequence[str]) -> list[Dispatch]:
    found = set()
    for binary, function in dispatch.dispatched(run):
        name = function or binary.library or binary.path.name
        allowed = _matches(allow, name, binary.library)
        found.add(Dispatch(name, "function" if function else "file", binary.library, allowed))
    return sorted(found, key=lambda each: (each.library or "", each.name))
