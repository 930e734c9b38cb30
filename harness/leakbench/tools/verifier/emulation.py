# SPDX-License-Identifier: MIT
"""Building the verifier, running it on a program, and reading what it prints."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from leakbench import paths
from leakbench.build import programs, root
from leakbench.build.recipe import Recipe
from leakbench.errors import LeakbenchError
from leakbench.tools.verifier.binary import Binary

_PROGRAM = "/run/program"
_LIBRARIES = "/run/libraries"
# As in platforms/stores/code.h.
_ENTRY, _RESOLVER, _GETAUXVAL, _FEATURES = 1, 2, 4, 8

Place = tuple[Binary, int]  # with the address that the file gives it


@dataclass(frozen=True)
class StoreTally:
    place: Place
    chosen: Place | None  # the function around it that an IFUNC chose
    stores: int
    repeats: int
    canary: bool  # every store was of the stack canary
    linked: bool  # at every store, x30 held a return address
    blocks: list[int]


@dataclass(frozen=True)
class IfuncChoice:
    resolver: Place
    function: Place
    counted: bool  # it ran while stores were counted


@dataclass
class Emulation:
    status: int
    binaries: list[Binary]  # the program first
    counted: set[Binary] = field(default_factory=set)  # those that ran while stores were counted
    askers: list[Place] = field(default_factory=list)  # they asked what the CPU has
    choices: list[IfuncChoice] = field(default_factory=list)
    tallies: list[StoreTally] = field(default_factory=list)


def verifier() -> Recipe:
    script = f"""cd /run/in
gcc {programs.CFLAGS} -flto -Iobserver -Ilib $(pkg-config --cflags glib-2.0) verifier/*.c \\
    observer/{{load,run,stores}}.c lib/shuffle.c -lunicorn -lglib-2.0 -o /run/out/verifier
"""
    inputs = {
        "verifier": paths.shipped() / "platforms/stores",
        "observer": paths.shipped() / "attacks/observer",
        "lib": paths.shipped() / "attacks/lib",
    }
    packages = ("gcc", "libc6-dev", "libglib2.0-dev", "libunicorn-dev", "pkgconf")
    return Recipe("verifier", script, inputs, packages)


def emulate(
    program: Binary,
    libraries: Sequence[Binary],
    arguments: Sequence[str],
    functions: Sequence[str],
    width: int | None,
) -> Emulation:
    """The first of `libraries` is the loader."""
    inside = {f"{_LIBRARIES}/{each.library}": each for each in libraries}
    start = [_LIBRARIES, next(iter(inside))] if libraries else [""]
    inside = {_PROGRAM: program} | inside
    options = [str(width or 0), "marked" if functions else "all", "/run/marks"]
    read = {path: each.path.resolve() for path, each in inside.items()}
    read |= {"/run/verifier": verifier().ensure(), "/run/here": Path.cwd()}
    with tempfile.NamedTemporaryFile(prefix="leakbench-") as marks:
        marks.write(os.fsencode("".join(_marks(inside, functions))))
        marks.flush()
        line = root.command(
            ["/run/verifier/verifier", *options, *start, _PROGRAM, *arguments],
            read=read | {"/run/marks": Path(marks.name)},
            cwd="/run/here",
        )
        done = subprocess.run(line, stdout=subprocess.PIPE)
    if done.returncode:
        raise LeakbenchError(f"{program.path} was not traced to its end")
    return _parse(os.fsdecode(done.stdout), inside)


def _marks(inside: Mapping[str, Binary], functions: Sequence[str]) -> Iterator[str]:
    for path, binary in inside.items():
        marked = {
            _ENTRY: binary.addresses(functions),
            _RESOLVER: binary.resolvers,
            _FEATURES: binary.addresses(["__x86_get_cpuid_feature_leaf"]),
        }
        if binary.arch.name == "aarch64":
            marked[_GETAUXVAL] = binary.addresses(["getauxval", "__getauxval", "__getauxval2"])
        for mark, addresses in marked.items():
            yield from (f"{mark:x} {address:x} {path}\n" for address in addresses)


def _parse(text: str, inside: dict[str, Binary]) -> Emulation:
    status, *lines = text.splitlines()
    found = Emulation(int(status), list(inside.values()))
    segments: list[Binary] = []

    def place(word: str) -> Place:
        segment, address = word.split(":")
        return segments[int(segment)], int(address, 16)

    for line in lines:
        match line.split(" "):
            case ["code", counted, *words]:
                if (path := " ".join(words)) not in inside:  # by dlopen(), from the current folder
                    inside[path] = Binary(Path(path), inside[_PROGRAM].arch, Path(path).name)
                    found.binaries.append(inside[path])
                segments.append(inside[path])
                if counted == "1":
                    found.counted.add(inside[path])
            case ["asked", where] if where != "-":
                found.askers.append(place(where))
            case ["choice", resolver, function, counted]:
                found.choices.append(IfuncChoice(place(resolver), place(function), counted == "1"))
            case ["tally", where, chosen, stores, repeats, canary, linked, *blocks]:
                tally = StoreTally(
                    place(where),
                    None if chosen == "-" else place(chosen),
                    int(stores),
                    int(repeats),
                    canary == "1",
                    linked == "1",
                    sorted(int(block, 16) for block in blocks),
                )
                found.tallies.append(tally)
    return found
