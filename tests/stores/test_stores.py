# SPDX-License-Identifier: MIT
"""`leakbench stores`, on programs whose stores are known."""

import json
from collections import Counter

import pytest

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
def build(cc):
    def build(arch="x86_64", flags="-static", source=SOURCE):
        cc(source, flags, arch, "my program")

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


@pytest.mark.parametrize("flags", ["-static", "-static-pie", "-pie", "-no-pie"])
@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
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
        ("-c", "--|my program", 2, "not statically linked, nor dynamically"),
        ("-pie", "--|my program|thread", 1, "starts a thread"),
        ("-pie -s", "--function outer|my program", 2, "do not strip it"),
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


def test_no_value_is_lost_or_made_up_as_the_table_grows(cc, traced):
    cc("""volatile long cell[2] __attribute__((aligned(16)));
    KEEP void count(void) { for (long i = 0; i < 600000; i++) cell[0] = i % 300000 + 1; }
    int main(void) { count(); }""")
    found = traced("count")
    assert (found.stores, found.repeats["other"]) == (600_000, 300_000)


def test_a_value_that_a_system_call_wrote_is_remembered(cc, traced):
    cc("""#include <sys/random.h>
    volatile long cell[2] __attribute__((aligned(16)));
    KEEP void restore(void) { long was = cell[0]; cell[0] = 2; cell[0] = was; }
    int main(void) { cell[0] = 1; getrandom((void *)cell, 16, 0); restore(); }""")
    assert traced("restore").repeats["other"] == 1
