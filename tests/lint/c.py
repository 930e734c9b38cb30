# SPDX-License-Identifier: MIT
"""clang-format and clang-tidy, from the Debian root, on all C or on the files named.

With --fix, format it instead.
"""

import hashlib
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from leakbench import paths
from leakbench.build import debian, root
from leakbench.build.arch import ARCHES
from leakbench.catalog.index import Catalog
from leakbench.hosts.twin import builds
from leakbench.storage import write_atomic

TOP = paths.shipped()
FOLDERS = ("attacks", "benchmarks", "defenses", "harness", "platforms", "tests", "workloads")
LIBRARIES = (
    "attacks/lib",
    "attacks/observer",
    "attacks/prime-probe-l1",
    "platforms/probe",
    "platforms/twin",
    "platforms/twin/model",
    "platforms/twin/qemu",
    "workloads/lib",
)
FLAGS = "-std=gnu11 -D_GNU_SOURCE -I/run/qemu/include/plugins $(pkg-config --cflags glib-2.0)"
DECODERS = ("libcapstone-dev", "libunicorn-dev", "libzydis-dev")
TOOLS = ("clang-tidy", "libc6-dev", "libglib2.0-dev", *DECODERS, "valgrind")
HEADERS = {"bearssl": "libbearssl-dev", "libsodium": "libsodium-dev", "mbedtls": "libmbedtls-dev"}
FOREIGN = ("aarch64", "riscv64")
# What runs in the rtl's machine mode.
BARE = ("platforms/rtl/supervisor", "benchmarks/rtl/module", "tests/rtl/module")
CATALOG = Catalog([TOP])
# By folder, the victim whose headers its sources include.
VICTIMS = {victim.folder: victim for victim in CATALOG.victims.values()} | {
    each.folder: CATALOG.victims[each.victim] for each in CATALOG.workloads.values() if each.victim
}
# By source, a workload's build that it is part of.
PROGRAMS = {
    workload.folder / source: build
    for workload in CATALOG.workloads.values()
    for build in workload.programs.values()
    for source in build.sources
}


def run(script, *files, read=None):
    line = root.command(
        ["sh", "-c", script, "sh", *map(str, files)],
        read={"/run/qemu": builds.plugin_header().output, **(read or {})},
        write={"/run/src": TOP},
        cwd="/run/src",
    )
    done = subprocess.run(line, capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else ""


def tidy(source: Path):
    includes = " ".join(f"-iquote /run/src/{folder}" for folder in LIBRARIES)
    includes += f" -I/run/src/{source.parent} -I/run/src/attacks/lib"
    for arch in FOREIGN:
        if source.parts[0] == "tests" and arch in source.with_suffix("").parts:
            includes += f" --target={arch}-linux-gnu"
    if source.is_relative_to("tests/defenses/zebrafix"):
        includes += " -I/run/src/defenses/compiler/zebrafix/include"
    if any(map(source.is_relative_to, BARE)):
        includes += " --target=riscv64-linux-gnu -ffreestanding -I/run/src/platforms/rtl/supervisor"
    read = {}
    if source.is_relative_to("benchmarks/libraries"):
        headers = debian.binaries(ARCHES["x86_64"], [HEADERS[source.stem]], development=True)
        read["/run/library"] = headers.ensure()
        includes += " -isystem /run/library/usr/include -isystem /run/library/usr/include/bearssl"
    if victim := VICTIMS.get(TOP / source.parent):
        for folder in (victim.folder, victim.build.checkout and victim.build.checkout.path):
            includes += f" -I/run/src/{folder.relative_to(TOP)}" if folder else ""
    for build in filter(None, (victim and victim.build, PROGRAMS.get(TOP / source))):
        includes += " " + shlex.join(flag for flag in build.cflags if flag.startswith("-D"))
        for package, taken in build.debian.items():
            read[f"/run/{package}"] = debian.source(package).ensure()
            includes += "".join(f" -isystem /run/{package}/{name}" for name in taken.include)
    script = f'clang-tidy --quiet "$1" -- {FLAGS} {includes}'
    inputs = repr((script, source, read, (TOP / source).read_bytes(), surroundings()))
    passed = paths.cache() / "tidied" / hashlib.sha256(inputs.encode()).hexdigest()
    if passed.exists():
        return ""
    if not (complaint := run(script, source, read=read)):
        write_atomic(passed, "")
    return complaint


def found(*patterns):
    every = (path for name in FOLDERS for each in patterns for path in (TOP / name).rglob(each))
    # Formatting a link would put a copy in its place.
    return sorted(path for path in every if not path.is_symlink())


@cache
def surroundings():
    """All that a source's check depends on besides itself. One that has passed is not repeated."""
    files = [TOP / ".clang-tidy", *found("*.h", ".clang-tidy")]
    every = [(str(file.relative_to(TOP)), file.read_bytes()) for file in files]
    tools = [root.versions()[name] for name in TOOLS]
    return hashlib.sha256(repr((every, tools, builds.plugin_header().key)).encode()).hexdigest()


def is_userspace(source: Path):
    """Kernel modules need a kernel's headers and flags; its own build checks them."""
    return source.suffix == ".c" and not (TOP / source).with_name("Kbuild").exists()


root.require(["clang-format", "pkgconf", *TOOLS])
root.require([package for arch in FOREIGN for package in ARCHES[arch].compiler_packages])
builds.plugin_header().ensure()
named = [Path(word) for word in sys.argv[1:] if word != "--fix"]
files = named or [path.relative_to(TOP) for path in found("*.[ch]", "*.[ch]pp")]
if "--fix" in sys.argv:
    sys.exit(run('clang-format -i "$@"', *files) or 0)
with ThreadPoolExecutor(os.cpu_count()) as pool:
    complaints = [run('clang-format --dry-run --Werror "$@"', *files)]
    complaints += pool.map(tidy, filter(is_userspace, files))
print(f"clang-format and clang-tidy checked {len(files)} files")
sys.exit("".join(complaints) or 0)
