# SPDX-License-Identifier: MIT
import platform
import subprocess
from pathlib import Path

import pytest

from leakbench import paths
from leakbench.build import programs, root
from leakbench.build.arch import ARCHES
from leakbench.catalog.index import Catalog


class Compiler:
    """zebrafix-cc in the Debian root, in a folder of its own. These tests' C is at /run/tests."""

    def __init__(self, toolchain, folder):
        self.mounts = {"/run/zebrafix": toolchain, "/run/tests": Path(__file__).parent}
        self.mounts["/run/attacks"] = paths.shipped() / "attacks"
        self.folder = folder

    def shell(self, script):
        line = root.command(
            ["sh", "-ec", script],
            read=self.mounts,
            write={"/run/work": self.folder},
            env={"PATH": "/run/zebrafix:/usr/bin"},
            cwd="/run/work",
        )
        return subprocess.run(line, capture_output=True, text=True)

    def build(self, arguments, mode="counter", arch="x86_64", output="program"):
        return self.shell(
            f"zebrafix-cc --zebrafix-mode={mode} --target={arch}-linux-gnu -static -O2 "
            f"{arguments} -o {output}"
        )

    def run(self, arch="x86_64", seconds=120):
        emulator = "" if arch == platform.machine() else f"qemu-{arch}"
        return self.shell(f"timeout {seconds} {emulator} ./program")

    def output(self, arguments, mode="counter", arch="x86_64"):
        built = self.build(arguments, mode, arch)
        assert built.returncode == 0, built.stderr
        done = self.run(arch)
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture(scope="session")
def zebrafix_toolchain():
    for name in ("x86_64", "aarch64"):
        root.require(ARCHES[name].compiler_packages)
    root.require(["qemu-user/backports", "csmith", "libcsmith-dev", "valgrind"])
    return programs.toolchain(Catalog().defenses["zebrafix"]).ensure()


@pytest.fixture
def cc(zebrafix_toolchain, tmp_path):
    return Compiler(zebrafix_toolchain, tmp_path)
