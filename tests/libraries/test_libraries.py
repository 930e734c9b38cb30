# SPDX-License-Identifier: MIT
"""`trace` on Debian's own builds of six crypto libraries, beside valgrind's memcheck."""

import bisect
import json
import platform
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from functions import CONSTANT_TIME, LEAKY
from leakbench import paths
from leakbench.build import programs
from leakbench.build.arch import ARCHES
from leakbench.build.compiler import Compiler
from leakbench.build.recipe import Recipe
from leakbench.catalog.index import Catalog

pytestmark = [pytest.mark.full, pytest.mark.libraries]
FUNCTIONS = LEAKY | CONSTANT_TIME
ARCH = ARCHES[platform.machine()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    top = tmp_path_factory.mktemp("libraries")
    for name, function in FUNCTIONS.items():
        function.write(name, top)
    return top


@pytest.fixture(scope="module")
def rows(folder):
    line = [sys.executable, "-m", "leakbench", "run", "--attack=trace", "--out=out"]
    subprocess.run([*line, *(f"--victim={name}" for name in FUNCTIONS)], cwd=folder)
    summary = json.loads((folder / "out/summary.json").read_text())
    return {row["params"].get("victim"): row for row in summary["leakage"]}


def memcheck(folder, name):
    """The instructions that it reports below the victim, as symbol and offset."""
    victim = Catalog([paths.shipped(), folder]).victims[name]
    script = f"""{ARCH.cc} -no-pie -I/run/in/lib /run/in/main.c /run/in/object/victim.o -o victim
nm -n --defined-only victim > /run/out/symbols
valgrind --xml=yes --xml-file=/run/out/found.xml --num-callers=40 --error-limit=no ./victim
"""
    inputs = Compiler.of(ARCH).inputs | {
        "main.c": Path(__file__).with_name("undefined.c"),
        "object": programs.victim_object(ARCH, victim),
    }
    out = Recipe(f"memcheck-{name}", script, inputs, ("valgrind", *ARCH.compiler_packages)).ensure()
    listed = map(str.split, (out / "symbols").read_text().splitlines())
    symbols = [(int(at, 16), symbol) for at, kind, symbol in listed if kind in "tTwWi"]

    def named(frame):
        address = int(frame.findtext("ip"), 16)
        start, symbol = symbols[bisect.bisect(symbols, address, key=lambda its: its[0]) - 1]
        return f"{symbol}+{address - start:#x}"

    errors = ElementTree.parse(out / "found.xml").iter("error")
    stacks = [[*map(named, error.find("stack"))] for error in errors]
    return {stack[0] for stack in stacks if any(f.startswith("victim_use+") for f in stack)}


@pytest.mark.parametrize("name", LEAKY)
def test_a_known_leak_is_caught_in_its_function(rows, folder, name):
    row, known = rows[name], LEAKY[name]
    assert row["verdict"] == "leak", row["reason"]
    there = [site for site in row["sites"] if re.fullmatch(known.leaks_in, site["function"])]
    assert known.kind in {site["kind"] for site in there}

    ours, theirs = {site["symbol"] for site in row["sites"]}, memcheck(folder, name)
    print(f"{name}: {len(ours)} sites, memcheck {len(theirs)}, both {len(ours & theirs)}")
    print("  only memcheck:", *sorted(theirs - ours))
    assert {site["symbol"] for site in there} & theirs
    # Behind a branch, memcheck also counts code that only one of two secrets runs.
    assert ours == theirs or known.kind == "branch"


@pytest.mark.parametrize("name", CONSTANT_TIME)
def test_constant_time_code_is_not_flagged(rows, folder, name):
    assert (rows[name]["verdict"], rows[name]["sites"]) == ("no-leak", []), rows[name]["reason"]
    assert memcheck(folder, name) == set()
