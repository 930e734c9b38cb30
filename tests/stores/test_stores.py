# SPDX-License-Identifier: MIT
"""`leakbench stores`, on programs whose stores are known."""

import json
import subprocess
from collections import Counter

import pytest

from leakbench.build import root
from leakbench.build.arch import ARCHES

pytestmark = pytest.mark.toolchain

SOURCE = """#include <pthread.h>
#include <stdio.h>
#include <string.h>
typedef long pair __attribute__((vector_size(16)));
static volatile pair block;
#define EACH(name) __attribute__((noipa)) void name(void) { for (long i = 1; i <= 10; i++)
EACH(same) block = (pair){ -1, 7 }; }
EACH(toggle) block = (pair){ -2, i % 2 }; }
EACH(counted) block = (pair){ i, 7 }; }
__attribute__((noipa)) void outer(void) { toggle(); counted(); }
static void *idle(void *unused) { return unused; }
int main(int argc, char **argv) {
    pthread_t thread;
    const char *what = argc > 1 ? argv[1] : "";
    if (!strcmp(what, "thread")) pthread_create(&thread, NULL, idle, NULL);
    if (!strcmp(what, "crash")) return *(volatile int *)8;
    same(); outer();
    printf("said %s\\n", what);
    return !strcmp(what, "fail") * 3;
}"""


@pytest.fixture
def build(project):
    def build(arch="x86_64", flags="-static", source=SOURCE):
        root.require(ARCHES[arch].compiler_packages)
        project.write("a.c", source)
        line = [ARCHES[arch].cc, "-O1", "-g", *flags.split(), "a.c", "-o", "my program"]
        subprocess.run(
            root.command(line, write={"/run/w": project.folder}, cwd="/run/w"), check=True
        )

    return build


def repeats(project, *options):
    done = project.leakbench("stores", "--json", *options, "--", "my program", "a word")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (0, "said a word")
    sites = [site for site in json.loads(done.stdout)["sites"] if "a.c:" in (site["source"] or "")]
    known = [site for site in sites if site["function"] in ("same", "toggle", "counted")]
    assert all(len(site["blocks"]) == 1 for site in known)
    found = Counter()
    for site in known:  # a loop may be unrolled
        found[site["source"]] += site["repeats"]
    return found


@pytest.mark.parametrize(
    ("arch", "flags"), [("x86_64", "-static"), ("x86_64", "-static-pie"), ("aarch64", "-static")]
)
def test_repeats_are_counted_by_instruction(project, build, arch, flags):
    build(arch, flags)
    assert repeats(project) == {"a.c:7": 9, "a.c:8": 8}


def test_silent_stores_depend_on_the_width(project, build):
    build()
    assert repeats(project, "--silent", "16") == {"a.c:7": 9}
    assert repeats(project, "--silent", "8") == {"a.c:7": 9, "a.c:8": 9, "a.c:9": 9}


def test_a_function_brings_its_callees_and_nothing_else(project, build):
    build()
    assert repeats(project, "--function", "outer") == {"a.c:8": 8}
    text = project.leakbench("stores", "--function", "same", "my program").stdout.splitlines()
    assert (text[0], text[-1]) == ("same", "9 of 10 stores repeat a block.")


@pytest.mark.parametrize(
    ("flags", "arguments", "status", "message"),
    [
        ("-static", "--function outre|my program", 2, "did you mean 'outer'"),
        ("-static", "--function idle|my program", 2, "is it ever called"),
        ("-static", "--silent 3|my program", 2, "choose from 1, 2, 4, 8, 16"),
        ("-static", "--|a.c", 2, "not a 64-bit Linux program"),
        ("-static", "--|absent", 2, "cannot read absent"),
        ("-pie", "--|my program", 2, "not statically linked"),
        ("-static", "--|my program|thread", 1, "starts a thread"),
        ("-static", "--|my program|crash", 1, "crashed"),
        ("-static", "--|my program|fail", 1, "ended with status 3"),
    ],
)
def test_what_cannot_be_traced_says_why(project, build, flags, arguments, status, message):
    build(flags=flags)
    options, *command = arguments.split("|")
    done = project.leakbench("stores", *options.split(), *command)
    assert (done.returncode, message in done.stderr) == (status, True)
    assert "Traceback" not in done.stderr


def test_a_program_whose_code_outgrows_the_translator_runs_to_its_end(project, build):
    # Each jump ends a block, and so needs a translation of its own.
    build(source=r'int main(void) { asm(".rept 100000; jmp 1f; 1:\n.endr"); }')
    done = project.leakbench("stores", "--", "my program")
    assert done.returncode == 0, done.stderr
