# SPDX-License-Identifier: MIT
"""What a build takes from Debian and from the user's own source tree."""

import hashlib
import shlex
from collections.abc import Iterator
from pathlib import Path

from leakbench.build import debian
from leakbench.build.compiler import Compiler, Inputs
from leakbench.build.recipe import Recipe
from leakbench.catalog.manifests import Build, Checkout, DebianSource

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl")
# Left in the tree by the user's own build, they would pass for made with the defense's compiler.
_STALE = ("*.o", "*.lo", "*.a", "*.la", "*.so", "CMakeCache.txt", "CMakeFiles", "config.cache")


def _mount(tree: DebianSource, usual: str) -> str:
    if not tree.make:
        return usual
    return "made/" + hashlib.sha256(repr([usual, tree.make]).encode()).hexdigest()[:8]


def _trees(build: Build) -> Iterator[tuple[DebianSource, str]]:
    yield from ((tree, _mount(tree, f"debian/{name}")) for name, tree in build.debian.items())
    if build.checkout:
        yield build.checkout, _mount(build.checkout, "checkout")


def arguments(compiler: Compiler, build: Build, mount: str) -> str:
    """All that the compiler is given for `build`, whose own folder is at `mount`."""
    words = [f"-I/run/in/{mount}", *(f"/run/in/{mount}/{source}" for source in build.sources)]
    for tree, place in _trees(build):
        option = "-I" if isinstance(tree, Checkout) else "-isystem"
        words += [f"/run/in/{place}/{source}" for source in tree.sources]
        words += [f"{option}/run/in/{place}/{folder}" for folder in tree.include]
    triple, archives = compiler.arch.triple, ""
    for top in (f"/run/in/libraries/{package}/usr" for package in build.libraries):
        words += [
            f"-isystem{top}/include",
            f"-isystem{top}/include/{triple}",
            f"-L{top}/lib/{triple}",
        ]
        archives += f" $(find {top}/lib/{triple} -maxdepth 1 -name '*.a' | sort)"
    # The linker takes from an archive only what is called.
    group = f" -Wl,--start-group{archives} -Wl,--end-group" if archives else ""
    # Our headers come last, so that they hide none of the user's.
    return shlex.join([*words, *build.cflags, "-I/run/in/lib"]) + group


def inputs(compiler: Compiler, *builds: Build) -> Inputs:
    found: Inputs = {}
    for build in builds:
        for name in build.libraries:
            found[f"libraries/{name}"] = debian.binaries(compiler.arch, [name], development=True)
        for name, tree in build.debian.items():
            source, place = debian.source(name), _mount(tree, f"debian/{name}")
            found[place] = (
                _made(compiler, name, tree, place, {"checkout": source}) if tree.make else source
            )
        if (checkout := build.checkout) and checkout.make:
            whole = _mounted(checkout, _without_results(checkout.path))
            place = _mount(checkout, "checkout")
            found[place] = _made(compiler, "checkout", checkout, place, whole)
        elif checkout:
            found |= _mounted(checkout, _named_files(checkout))
    return found


def _mounted(checkout: Checkout, files: list[Path]) -> Inputs:
    return {f"checkout/{file.relative_to(checkout.path)}": file for file in sorted(files)}


def _named_files(checkout: Checkout) -> list[Path]:
    """Not the whole checkout, which may be huge and may hold this very run's results."""
    sources = [checkout.path / source for source in checkout.sources]
    near = [file for source in sources for file in source.parent.iterdir()]
    near += [file for folder in checkout.include for file in (checkout.path / folder).rglob("*")]
    return [*sources, *(file for file in near if file.suffix in _HEADERS and file.is_file())]


def _without_results(folder: Path, *, top: bool = True) -> list[Path]:
    """The fewest entries that make up `folder`, less hidden folders and the results of runs."""
    entries, kept = sorted(folder.iterdir()), []
    for entry in entries:
        if not entry.is_dir():
            kept += [entry] * entry.exists()
        elif entry.is_symlink():
            kept.append(entry)
        elif not (
            entry.name.startswith(".")
            or (top and entry.name == "results")
            or (entry / ".workflow").exists()
        ):
            kept += _without_results(entry, top=False)
    return [folder] if kept == entries and not top else kept


def _made(compiler: Compiler, name: str, tree: DebianSource, place: str, files: Inputs) -> Recipe:
    """The tree after its own build system has run in it, with our compiler as `cc`."""
    arch = compiler.arch
    # The defense's flags come last, so that they win over the library's.
    ours = f"-ffile-prefix-map=/run/out=/run/in/{place} -idirafter /run/in/lib"
    line = f'exec {compiler.program} -g1 "$@" {ours} {compiler.flags}'
    stale = " -o ".join(f"-name '{pattern}'" for pattern in _STALE)
    script = f"""mkdir bin
printf '#!/bin/sh\\n%s\\n' {shlex.quote(line)} > bin/cc
printf '#!/bin/sh\\n%s -lstdc++\\n' {shlex.quote(line)} > bin/c++
chmod +x bin/*
for name in gcc clang; do ln -s cc bin/$name; done
for name in g++ clang++; do ln -s c++ bin/$name; done
sed -i "2s,^,PATH=$PATH ," bin/cc bin/c++
export PATH=$PWD/bin:$PATH CC=$PWD/bin/cc CXX=$PWD/bin/c++ HOST={arch.triple}
export AR={arch.prefix}ar RANLIB={arch.prefix}ranlib MAKEFLAGS=-j$JOBS
cp -r --preserve=mode,timestamps /run/in/checkout/. /run/out
cd /run/out
find . \\( {stale} \\) -prune -exec rm -r {{}} +
({tree.make}
)
cd /run/out
for made in {shlex.join([*tree.sources, *tree.include])}; do
    [ -e "$made" ] || {{ echo "error: its make command did not make $made"; exit 1; }}
done
"""
    packages = tuple(dict.fromkeys([*compiler.packages, "make", *tree.packages]))
    return Recipe(
        f"{name.partition('/')[0]}-made-{arch.name}",
        script,
        compiler.inputs | files,
        packages,
        parallel=True,
        seconds=30,
        excuses=compiler.refusals,
    )
