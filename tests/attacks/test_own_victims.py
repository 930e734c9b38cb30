# SPDX-License-Identifier: MIT
"""A user's victims under `timing` and `trace`, on this machine."""

import json

import pytest

pytestmark = pytest.mark.toolchain

HEAD = """\
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include "victim.h"
const size_t victim_secret_bytes = 16;
static volatile uint8_t table[1 << 15] __attribute__((aligned(4096), used)) = { 1 };
uint64_t victim_use(const uint8_t *secret)
{
"""
FIRST = HEAD.count("\n") + 1
TAIL = "\nreturn secret[0];\n}\n"
LOOKUP = "(void)table[secret[1]];"


def victim(project, name, body, file="victim.c", **build):
    project.write(f"attacks/victims/{name}/{file}", HEAD + body + TAIL)
    manifest = {"format": 1, "name": name, "summary": "x", "build": {"sources": [file]} | build}
    project.write(f"attacks/victims/{name}/victim.yaml", json.dumps(manifest))
    return f"--victim={name}"


def rows(project, attack="trace"):
    found = (row for row in project.summary["leakage"] if row["attack"] == attack)
    return {row["params"].get("victim"): row for row in found}


def places(row):
    return [(site["line"] - FIRST, site["kind"], site["grain"]) for site in row["sites"]]


SITES = """\
(void)table[secret[0] & 1];
(void)table[(secret[1] & 3) * 64];
(void)table[(secret[2] & 7) * 4096];
for (int i = 0; i < 4; i++) { // neither this loop nor what follows is to blame
    int n = secret[3 + i] & 3;
    while (n--) asm volatile("" : "+r"(n));
    (void)table[i];
}
if (secret[9] == 0xa7) table[0] = 1;
"""


@pytest.mark.parametrize("machine", ["local", "cortex-a72", "rocket"])
def test_trace_names_each_site_and_no_other(project, machine):
    names = [victim(project, "sites", SITES), victim(project, "clean", "(void)table[7];")]
    assert project.run(*names, "--attack=trace", f"--machine={machine}").returncode == 0
    found = rows(project)
    assert (found["clean"]["verdict"], found["clean"]["evidence"]) == ("no-leak", "modelled")
    branches = [line for line, kind, _ in places(found["sites"]) if kind == "branch"]
    addresses = [(line, grain) for line, kind, grain in places(found["sites"]) if kind != "branch"]
    assert (branches, addresses) == ([5, 8], [(2, "page"), (1, "line"), (0, "byte")])
    # Half of the secrets are the fixed one, so one bit that is 1 in half of the rest gives this.
    assert found["sites"]["sites"][-2]["bits"] == pytest.approx(0.811, abs=0.001)
    assert {(s["function"], s["file"]) for s in found["sites"]["sites"]} == {
        ("victim_use", "sites/victim.c")
    }
    page = (project.out / "report.html").read_text()
    assert page.index("secret[9] == 0xa7) table[0] = 1;</mark>") < page.index('id="leakage"')


def test_both_tests_are_added_and_the_gate_sees_a_new_lookup(project):
    name = victim(project, "mine", "")
    assert project.run(name, "--expect=no-leak").returncode in (0, 3)  # 3 if the machine is busy
    assert rows(project)["mine"]["verdict"] == "no-leak"
    assert len(rows(project, "timing")["mine"]["bits_by_replicate"]) == 5
    assert project.leakbench("compare", "base.json", project.out, "--accept").returncode == 0

    victim(project, "mine", LOOKUP + "\nfor (int i = secret[2]; i--;) (void)table[0];")
    done = project.run(name, "--expect=no-leak")
    assert done.returncode == 1
    assert f"mine/victim.c:{FIRST}" in done.stdout
    assert rows(project, "timing")["mine"]["verdict"] == "leak"
    assert project.leakbench("compare", "base.json", project.out, "--strict").returncode == 1


FAULTS = {
    "crashes": ("*(volatile int *)8 = 1;", "crashed at victim_use|killed by signal 11"),
    "aborts": ("if (secret[0] == 9) abort();", "signal 6: Aborted"),
    "exits": ("exit(0);", "has to return"),
    "ignores": ("return 7;", "ignore its secret"),
    "asks-kernel": ("uint64_t r; getrandom(&r, 8, 0); return r;", "own randomness"),
    "has-generator": ("return secret[0] + rand();", "own randomness"),
}


@pytest.mark.parametrize("attack", ["trace", "timing"])
def test_a_faulty_victim_is_told_the_cause(project, attack):
    faults = dict(FAULTS)
    if attack == "trace":
        faults["hangs"] = ("for (;;);", "hangs")
        faults["masks"] = ("(void)table[(secret[0] ^ rand()) & 255];", "own randomness")
        faults["has-avx"] = ('asm volatile("vpxor %xmm1, %xmm2, %xmm3");', "lacks the instruction")
    names = [victim(project, name, body) for name, (body, _) in faults.items()]
    assert project.run(*names, f"--attack={attack}").returncode == 1
    for name, (_, causes) in faults.items():
        row = rows(project, attack)[name]
        assert row["verdict"] in ("inconclusive", "unsupported"), name
        assert any(cause in row["reason"] for cause in causes.split("|")), row["reason"]


def test_cpp_a_library_with_its_own_makefile_and_stock_clang(project):
    project.write("lib/Makefile", "libbox.a: box.o\n\t$(AR) rcs $@ $^\n")
    project.write("lib/box.o", "left by the user's own build")
    project.write("lib/box.c", "char box[256] = {1};\nint look(int at)\n{ return box[at]; }\n")
    checkout = {"path": "../../../lib", "make": "make CFLAGS=-O1", "sources": ["libbox.a"]}
    made = victim(project, "made", "int look(int); table[0] = look(secret[0]);", checkout=checkout)
    body = (
        "auto *all = new int[256]();\ntable[0] = ((volatile int *)all)[secret[0]];\ndelete[] all;"
    )
    cpp = victim(project, "cpp", body, "victim.cpp")
    project.defense("with-clang", cc="clang-19")
    assert project.run(made, cpp, "--attack=trace", "--defense=with-clang").returncode == 0
    found = {
        (row["params"]["victim"], row["defense"]): [(s["file"], s["line"]) for s in row["sites"]]
        for row in project.summary["leakage"]
        if row["params"]
    }
    expected = {"made": [("box.c", 3)], "cpp": [("cpp/victim.cpp", FIRST + 1)]}
    assert found == {(v, d): expected[v] for v in expected for d in ("none", "with-clang")}


def test_a_command_is_timed(project):
    project.workload("nap", "sleep 0.05; printf done")
    assert project.run("--workload=nap", "--repetitions=1").returncode == 0
    (row,) = project.summary["overhead"]
    assert (row["metric"], row["unit"]) == ("only-elapsed", "s")
    assert row["baseline_mean"] >= 0.05


@pytest.mark.parametrize("options", [["--attack=timing", "--expect=no-leak"], ["--expect=leak"]])
def test_expect_needs_something_to_expect(project, options):
    done = project.run(*options)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
