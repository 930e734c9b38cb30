# SPDX-License-Identifier: MIT
"""The command that compiles code which holds secrets, with the defenses' say in it."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from leakbench import paths
from leakbench.build.arch import Arch
from leakbench.build.recipe import Recipe
from leakbench.catalog.manifests import Build, Defense

CFLAGS = "-O2 -Wall -Wextra -std=gnu11 -D_GNU_SOURCE"

Inputs = dict[str, Path | Recipe]


def library() -> Path:
    return paths.shipped() / "attacks" / "lib"


def own_files(folder: Path, mount: str) -> Inputs:
    """A manifest's folder, less what no compiler reads: editing that should rebuild nothing."""
    return {
        f"{mount}/{entry.name}": entry
        for entry in sorted(folder.iterdir())
        if entry.suffix not in (".yaml", ".md") and not entry.name.startswith(".")
    }


def defense_files(defense: Defense, mount: str) -> Inputs:
    """Less its kernel patches, so that editing one rebuilds no program."""
    files = own_files(defense.folder, mount)
    if defense.kernel:
        files.pop(f"{mount}/{defense.kernel.patches}", None)
    return files


def toolchain(defense: Defense) -> Recipe:
    """Named after its folder, so that the defenses in one share a build."""
    its = defense.toolchain
    assert its
    enter = "cd /run/in/src\n" if its.sources else ""
    return Recipe(
        f"{defense.folder.name}-toolchain",
        f"export OUT=/run/out\n{enter}{its.build}",
        {f"src/{name}": defense.folder / name for name in its.sources},
        tuple(its.packages),
        parallel=True,
        seconds=its.seconds,
    )


@dataclass
class Compiler:
    arch: Arch
    program: str
    flags: str = ""  # the defenses'
    protect: list[str] = field(default_factory=list)  # the sources of their protect.h
    inputs: Inputs = field(default_factory=dict)
    packages: list[str] = field(default_factory=list)
    refusals: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, arch: Arch, defenses: Sequence[Defense] = ()) -> "Compiler":
        made = cls(arch, arch.cc, inputs={"lib": library()}, packages=[*arch.compiler_packages])
        for defense in defenses:
            made._obey(defense)
        return made

    def _obey(self, defense: Defense) -> None:
        mount = f"defenses/{defense.name}"
        if defense.cc:
            cc = defense.cc.replace("{cc}", self.arch.cc).replace("{folder}", f"/run/in/{mount}")
            cc = cc.replace("{target}", self.arch.triple)
            self.program, _, flags = cc.replace("{toolchain}", "/run/in/toolchain").partition(" ")
            self.flags += f" {flags}"
            if stock := re.fullmatch(r"clang(?:\+\+)?(-\d+)?", self.program):
                self.packages.append(f"clang{stock[1] or ''}")
                self.flags = f"--target={self.arch.triple} {self.flags}"
            if defense.toolchain and defense.toolchain.build:
                self.inputs["toolchain"] = toolchain(defense)
        if protect := defense.protect:
            self.flags += " " + shlex.quote(f"-I/run/in/{mount}/{protect.include}")
            self.protect = [f"/run/in/{mount}/{source}" for source in protect.sources]
        if defense.cc or defense.protect:
            self.inputs |= defense_files(defense, mount)
        # A toolchain's packages are needed to run it, too.
        self.packages += defense.toolchain.packages if defense.toolchain else []
        self.refusals |= {defense.declines: ""} if defense.declines else {}

    def command(self, build: Build, *, link_protect: bool = True) -> str:
        """A defense's flags follow ours so that they win, and its protect.h comes before ours."""
        ours = CFLAGS.replace(" -std=gnu11", "") if build.has_cpp else CFLAGS
        protect = shlex.join(self.protect * link_protect)
        return f"{self.program} {ours} {self.flags} {protect}"

    def recipe(self, name: str, script: str, inputs: Inputs, builds: Sequence[Build]) -> Recipe:
        cpp = self.arch.cpp_packages * any(build.has_cpp for build in builds)
        packages = tuple(dict.fromkeys([*self.packages, *cpp]))
        return Recipe(
            f"{name}-{self.arch.name}",
            script,
            self.inputs | inputs,
            packages,
            seconds=2,
            excuses=self.refusals,
        )
