# SPDX-License-Identifier: MIT
"""`leakbench stores` says when a real CPU may run other code, and only then."""

import json

import pytest

pytestmark = pytest.mark.toolchain

ASK = {
    "x86_64": 'KEEP int ask(void) { return __builtin_cpu_supports("avx"); }\n',
    "aarch64": "#include <sys/auxv.h>\nKEEP int ask(void) { return getauxval(AT_HWCAP) & 8; }\n",
}
FAST = {
    "x86_64": 'KEEP void fast(void) { asm("vpxor %ymm0, %ymm0, %ymm0"); }\n',
    "aarch64": 'KEEP void fast(void) { asm(".arch armv8-a+aes; aese v0.16b, v1.16b"); }\n',
}
NEVER = "KEEP int ask(void) { return 0; }\n"
PLAIN = "KEEP void fast(void) {}\n"
WORK = "volatile long cell; KEEP void work(void) { if (ask()) fast(); else cell++; }\n"
MAIN = "void work(void); int main(void) { work(); }\n"
STRINGS = """#include <string.h>
char from[99] = "word", to[99]; volatile long size = 99;
KEEP void copy(void) { memcpy(to, from, size); }
KEEP void measure(void) { size = strlen(from) + memcmp(to, from, size); }
int main(void) { copy(); measure(); }"""


def names(found):
    return [(each.kind, each.name) for each in found.dispatched]


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
@pytest.mark.parametrize("flags", ["-static", "-pie"])
@pytest.mark.parametrize(("asks", "has"), [(True, True), (True, False), (False, True)])
def test_a_file_counts_if_it_asks_and_has_other_code(cc, traced, arch, flags, asks, has):
    cc((ASK[arch] if asks else NEVER) + (FAST[arch] if has else PLAIN) + WORK + MAIN, flags, arch)
    found = traced("work")
    assert names(found) == [("file", "program")] * (asks and has)
    assert found.passed != (asks and has)


def test_a_stripped_static_arm_program_is_taken_to_ask(cc, traced):
    cc(ASK["aarch64"] + FAST["aarch64"] + WORK + MAIN, "-static -s", "aarch64")
    assert ("file", "program") in names(traced())


def test_a_library_counts_only_if_it_runs_in_the_function(cc, traced):
    cc(ASK["x86_64"] + FAST["x86_64"] + WORK, "-shared -fPIC", output="libwork.so")
    source = "void work(void); int n; KEEP void own(void) { n++; } int main() { work(); own(); }"
    cc(source, "-L. -lwork -Wl,-rpath,$ORIGIN")
    assert names(traced("own")) == []
    assert names(traced("main")) == [("file", "libwork.so")]


@pytest.mark.parametrize(
    "ask",
    [
        ASK["x86_64"],
        "#include <sys/platform/x86.h>\nint ask(void) { return CPU_FEATURE_ACTIVE(AVX); }\n",
    ],
)
def test_a_program_that_asks_may_choose_a_librarys_code(cc, traced, ask):
    cc(FAST["x86_64"], "-shared -fPIC", output="libfast.so")
    cc(f"{ask}void fast(void);{WORK}{MAIN}", "-L. -lfast -Wl,-rpath,$ORIGIN")
    assert names(traced("work")) == [("file", "program")]


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
@pytest.mark.parametrize("flags", ["-static", "-pie"])
def test_an_ifunc_counts_unless_it_only_reads(cc, traced, arch, flags):
    cc(STRINGS, flags, arch)
    assert names(traced("copy")) == [("function", "memcpy")]
    assert names(traced("measure")) == []


def test_the_name_of_an_ifunc_stands_for_its_choice(cc, traced):
    cc(STRINGS, "-pie")
    found = traced("memcpy")
    assert names(found) == [("function", "memcpy")]
    assert {(site.library, site.function) for site in found.sites} == {("libc.so.6", "memcpy")}


def test_a_function_that_a_chosen_one_calls_counts(cc, traced):
    cc("""int n; KEEP void inner(void) { n++; }
    __attribute__((target_clones("avx2", "default"))) void work(void) { inner(); }
    int main(void) { work(); }""")
    assert ("function", "work") in names(traced("inner"))


def test_the_gate_fails_until_the_choice_is_accepted(project, cc):
    cc(ASK["x86_64"] + FAST["x86_64"] + WORK + MAIN)
    gate = ["stores", "--fail", "--allow", "*", "--function", "work"]
    done = project.leakbench(*gate, "program")
    assert (done.returncode, "--allow-dispatch" in done.stderr) == (1, True)
    assert "Not followed: program chooses its code by CPU" in done.stdout
    done = project.leakbench(*gate, "--allow-dispatch", "prog*", "--json", "program")
    assert done.returncode == 0
    accepted = {"name": "program", "kind": "file", "library": None, "allowed": True}
    assert json.loads(done.stdout)["dispatched"] == [accepted]


def test_avx_that_runs_regardless_is_refused(project, cc):
    # Unicorn would run this one as its SSE form.
    cc('int main(void) { asm("vpxor %xmm1, %xmm2, %xmm0"); }')
    done = project.leakbench("stores", "program")
    assert (done.returncode, "build it without AVX" in done.stderr) == (1, True)
