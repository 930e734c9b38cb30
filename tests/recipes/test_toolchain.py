# SPDX-License-Identifier: MIT
"""A defense that builds its own compiler."""

import platform
import subprocess

import pytest

from leakbench.build import programs
from leakbench.build.arch import ARCHES
from leakbench.catalog.index import Catalog
from leakbench.errors import BadInput
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.workflow.copies import Copies

TOOLCHAIN = {"sources": ["cc.sh"], "build": 'ls > "$OUT/seen"; install cc.sh "$OUT/cc"'}


@pytest.fixture
def mine(project):
    project.write("defenses/mine/cc.sh", '#!/bin/sh\nexec gcc -DSTATUS=7 "$@"\n')
    project.write("defenses/mine/unread.c", "")
    project.defense("mine", toolchain=TOOLCHAIN, cc="{toolchain}/cc -DFOR='\"{target}\"'")
    source = "#include <stdio.h>\nint main(void) { puts(FOR); return STATUS; }"
    project.write("workloads/w/w.c", source)
    project.workload("w", "w", programs={"w": {"sources": ["w.c"]}})
    return project


def toolchain(name="mine"):
    return programs.toolchain(Catalog().defenses[name])


@pytest.mark.toolchain
def test_it_is_built_from_its_sources_alone_and_compiles_the_workload(mine):
    catalog, arch = Catalog(), ARCHES[platform.machine()]
    (tree,) = programs.workload(arch, catalog.workloads["w"], [catalog.defenses["mine"]])
    done = subprocess.run(f"{tree.ensure()}{programs.BIN}/w", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (7, f"{platform.machine()}-linux-gnu\n")
    assert (toolchain().output / "seen").read_text() == "cc.sh\n"


def test_only_an_edit_to_its_sources_rebuilds_it(mine):
    first = toolchain().key
    mine.write("defenses/mine/unread.c", "int edited;")
    assert toolchain().key == first
    mine.write("defenses/mine/cc.sh", "edited")
    assert toolchain().key != first


def test_defenses_in_one_folder_share_it():
    assert toolchain("zebrafix").key == toolchain("zebrafix-dmp").key


def test_a_bundle_carries_its_sources(mine):
    plan = planner.make(Request(workloads=["w"], defenses=["mine"]))
    assert toolchain().id in plan.recipes
    assert "own/1/defenses/mine/cc.sh" in Copies(plan).sources.files


def test_cc_cannot_name_one_that_is_not_there(project):
    project.defense("mine", variants={"v": {"cc": "{toolchain}/cc"}})
    with pytest.raises(BadInput, match="add a `toolchain`"):
        Catalog()
