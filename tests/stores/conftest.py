# SPDX-License-Identifier: MIT
import subprocess

import pytest

from leakbench.build import root
from leakbench.build.arch import ARCHES
from leakbench.tools.stores import trace


@pytest.fixture
def cc(project):
    """Builds in the Debian root. KEEP marks a function that stays as it is written."""

    def cc(source, flags="-static", arch="x86_64", output="program"):
        root.require(ARCHES[arch].compiler_packages)
        project.write("a.c", source)
        line = [ARCHES[arch].cc, "-O1", "-g", "-DKEEP=__attribute__((noipa))", "a.c"]
        line += [*flags.split(), "-o", output]
        subprocess.run(
            root.command(line, write={"/run/w": project.folder}, cwd="/run/w"), check=True
        )

    return cc


@pytest.fixture
def traced(project, monkeypatch):
    monkeypatch.chdir(project.folder)

    def traced(*functions, **options):
        found = trace(project.folder / "program", [], functions, **options)
        assert found.status == 0
        return found

    return traced
