# SPDX-License-Identifier: MIT
"""aes-file, modexp and random-read on this machine: their figures, sections and checks."""

import platform
import shutil
import subprocess

import pytest

from leakbench.build import programs
from leakbench.build.arch import ARCHES
from leakbench.catalog.index import Catalog
from leakbench.formats import metrics

pytestmark = pytest.mark.toolchain

SMALL = {"aes-file": "50 2 {FILE}", "modexp": "2", "random-read": "1000 2 1"}

TRACE = """#pragma once
#include <stdio.h>
static inline void protect_enter(void) { fputs("(", stderr); }
static inline void protect_leave(void) { fputs(")", stderr); }
static inline void protect_region(const void *start, size_t length) { fputs("r", stderr); }
"""


@pytest.fixture(scope="module")
def catalog():
    return Catalog()


def run(catalog, name, arguments, *, defenses=(), workload=None, victim=None):
    workload = workload or catalog.workloads[name]
    victim = victim or catalog.victims.get(workload.victim)
    (tree,) = programs.workload(ARCHES[platform.machine()], workload, defenses, victim)
    words = arguments.format(**workload.sizes["modelled"]).split()
    program = f"{tree.ensure()}{programs.BIN}/{name}"
    return subprocess.run([program, *words], capture_output=True, text=True, timeout=60)


def spoiled(manifest, folder, file, right, wrong):
    shutil.copytree(manifest.folder, folder)
    source = (folder / file).read_text()
    assert right in source
    (folder / file).write_text(source.replace(right, wrong))
    copy = manifest.model_copy()
    copy._path = folder / manifest.path.name
    return copy


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("aes-file", [("encrypt", {"buffer_kib": 50})]),
        ("modexp", [("call", {})]),
        ("random-read", [("load", {"working_set_mib": size}) for size in (2, 1)]),
    ],
)
def test_it_reports_its_points(catalog, name, points):
    done = run(catalog, name, SMALL[name])
    assert done.returncode == 0, done.stderr
    assert [(each.metric, each.params) for each in metrics.read(done.stdout)] == points


@pytest.mark.parametrize("victim", ["gnupg-modexp", "tommath-modexp"])
def test_a_library_passes_the_check_of_modexp(catalog, victim):
    done = run(catalog, "modexp", SMALL["modexp"], victim=catalog.victims[victim])
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("buffer", [5, 7, 5000])
def test_the_whole_file_encrypts_alike_whatever_the_buffer(catalog, buffer):
    whole = catalog.workloads["aes-file"].env["WHOLE_FILE"]
    assert run(catalog, "aes-file", f"{buffer} 1 {whole}").returncode == 0


@pytest.mark.parametrize(("name", "regions", "timed"), [("aes-file", 1, 20), ("modexp", 2, 2)])
def test_each_buffer_or_call_has_a_section_after_one_to_warm_up(project, name, regions, timed):
    project.defense("trace", protect={"include": "."})
    catalog = Catalog()
    defense = catalog.defenses["trace"]
    (defense.folder / "protect.h").write_text(TRACE)
    done = run(catalog, name, SMALL[name], defenses=[defense])
    assert done.stderr == "r" * regions + "()" * (1 + timed)


@pytest.mark.parametrize(
    ("name", "part", "fault"),
    [
        # One bit of one block in the middle.
        (
            "aes-file",
            "workload",
            ("aes-file.c", "if (bytes < 0", "*buffer ^= at == 51200; if (bytes < 0"),
        ),
        ("modexp", "victim", ("modexp.c", "% LIMB_BITS & 1;", "% LIMB_BITS & (bit != 200);")),
        ("random-read", "workload", ("random-read.c", "number = line;", "number = line | 1;")),
    ],
)
def test_a_wrong_answer_gives_no_figure(catalog, tmp_path, name, part, fault):
    workload = catalog.workloads[name]
    manifest = catalog.victims[workload.victim] if part == "victim" else workload
    done = run(catalog, name, SMALL[name], **{part: spoiled(manifest, tmp_path / name, *fault)})
    assert (done.returncode, done.stdout) == (1, "")
    assert "wrong" in done.stderr


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("aes-file", "5 1"),
        ("aes-file", "0 1 {FILE}"),
        ("aes-file", "5k 1 {FILE}"),
        ("aes-file", "501 1 {FILE}"),
        ("modexp", "-1"),
        ("random-read", "1000"),
        ("random-read", "1000 4 x"),
        ("random-read", "1000 65537"),
    ],
)
def test_bad_arguments_are_refused(catalog, name, arguments):
    done = run(catalog, name, arguments)
    assert (done.returncode, done.stdout) == (2, "")
