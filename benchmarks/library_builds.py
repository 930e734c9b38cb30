# SPDX-License-Identifier: MIT
"""Debian's crypto libraries, built by their own build systems with zebrafix-cc as CC.

`libraries/NAME.sh` names a library's entry points and defines its steps, and `NAME.c` uses them.
"""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from leakbench.build import debian, programs, root
from leakbench.catalog.index import Catalog
from leakbench.errors import LeakbenchError

LIBRARIES = ("libsodium", "mbedtls", "bearssl")
PACKAGES = ("autoconf", "automake", "cmake", "dpkg-dev", "gcc", "libtool", "python3", "valgrind")


@dataclass(frozen=True)
class LibraryBuild:
    name: str
    mode: str
    folder: Path
    entries: str = ""  # in place of the script's

    def run(self, steps: str) -> str:
        """Run those of the script's functions, or any shell, and return what they print."""
        root.require(PACKAGES)
        script = f"""[ -d "$SOURCE" ] || cp -a /run/source "$SOURCE"
mkdir -p build && cd build
eval "$(DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --export=sh)"
CFLAGS+=" -fPIC"
. /run/steps/{self.name}.sh
ZEBRAFIX_ENTRY=${{ENTRIES:-$ZEBRAFIX_ENTRY}}
{steps}"""
        self.folder.mkdir(exist_ok=True)
        line = root.command(
            ["bash", "-eo", "pipefail", "-c", script],
            read={
                "/run/zebrafix": programs.toolchain(Catalog().defenses["zebrafix"]).ensure(),
                "/run/source": debian.source(self.name).ensure(),
                "/run/steps": Path(__file__).with_name("libraries"),
            },
            write={"/run/work": self.folder},
            env={
                "CC": "/run/zebrafix/zebrafix-cc",
                "ENTRIES": self.entries,
                "JOBS": str(len(os.sched_getaffinity(0))),
                "SOURCE": "/run/work/source",
                "ZEBRAFIX_MODE": self.mode,
            },
            cwd="/run/work",
        )
        done = subprocess.run(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            raise LeakbenchError(f"{self.name}: `{steps}` failed:\n{done.stdout[-4000:]}")
        return done.stdout

    def operations(self) -> Path:
        """A program that makes keys and signs."""
        self.run(f'"$CC" $CFLAGS $INCLUDE /run/steps/{self.name}.c "$ARCHIVE" -o operations')
        return self.folder / "build/operations"
