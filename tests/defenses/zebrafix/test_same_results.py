# SPDX-License-Identifier: MIT
"""A protected program computes what the same program does without the pass."""

import pytest

pytestmark = pytest.mark.toolchain

ARCHES = ("x86_64", "aarch64")
MODES = ("counter", "dmp")
HARDENED = (
    "-fstack-clash-protection -fstack-protector-strong -fzero-call-used-regs=all "
    "-D_FORTIFY_SOURCE=2"
)


@pytest.mark.parametrize("arch", ARCHES)
@pytest.mark.parametrize(
    ("program", "flags"),
    [
        *((program, "-O2") for program in ("initial", "memory", "pressure", "system", "threads")),
        *((program, "-O0") for program in ("calls", "memory", "system")),
        *((program, HARDENED) for program in ("calls", "interrupted", "system")),
    ],
)
def test_a_program_prints_the_same(cc, arch, program, flags):
    arguments = f"{flags} /run/tests/{program}.c"
    plain = cc.output(arguments, "off", arch)
    assert plain
    assert [cc.output(arguments, mode, arch) for mode in MODES] == [plain, plain]


def test_what_the_pass_adds_has_branch_targets(cc):
    arguments = "-mbranch-protection=standard /run/tests/calls.c"
    assert cc.output(arguments, arch="aarch64") == cc.output(arguments, "off", "aarch64")


def test_fortified_position_independent_code_prints_the_same(cc):
    plain = cc.output("/run/tests/memory.c", "off")
    flags = "-O3 -g -fPIE -pie -D_FORTIFY_SOURCE=3 -fstack-protector-all"
    built = cc.shell(f"zebrafix-cc {flags} /run/tests/memory.c -o program")
    assert "on the stack" not in built.stderr
    assert cc.run().stdout == plain


def test_a_shared_library_serves_a_program_that_gcc_built(cc):
    (cc.folder / "library.c").write_text("""
        static unsigned char history[9];
        void step(unsigned char *out, unsigned count) {
            for (unsigned i = 0; i < count; i++) out[i] = history[i % 9] += i;
        }""")
    (cc.folder / "main.c").write_text("""
        #include <stdio.h>
        void step(unsigned char *, unsigned);
        int main(void) { unsigned char out[20]; step(out, 20); printf("%d", out[19]); }""")
    done = cc.shell("""export ZEBRAFIX_ENTRY=step
        zebrafix-cc -O2 -fPIC -c library.c
        zebrafix-cc --zebrafix-report -shared library.o -o libstep.so
        gcc main.c ./libstep.so -o program
        ./program""")
    assert done.stdout == str(1 + 10 + 19)
    assert "in step: zebrafix: fresh stores" in done.stderr
    assert "stores to memory that unknown code can reach are not fresh" in done.stderr


def test_a_byte_loop_is_widened_only_where_that_is_the_same(cc):
    (cc.folder / "given.c").write_text("""
        #include <stdio.h>
        #include <zebrafix.h>
        ZEBRAFIX void copy(char *to, const char *from, int n) {
            for (int i = 0; i < n; i++) to[i] = from[i];
        }
        int main(void) {
            for (int to = 0; to < 24; to++) for (int n = 0; n < 20; n += 3) {
                char bytes[48];
                for (int i = 0; i < 48; i++) bytes[i] = '0' + i;
                copy(bytes + to, bytes + 11, n);
                fwrite(bytes, 1, 48, stdout);
            }
        }""")
    assert cc.output("given.c") == cc.output("given.c", "off")
    assert "llvm.memmove" in cc.shell("zebrafix-cc -O2 -S -emit-llvm given.c -o -").stdout


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("program", ["calls", "memory", "system"])
def test_valgrind_finds_nothing(cc, program, mode):
    done = cc.shell(f"""zebrafix-cc -w -O2 {HARDENED} --zebrafix-mode={mode} /run/tests/{program}.c
        valgrind -q --error-exitcode=1 ./a.out 2> found > /dev/null || cat found""")
    assert (done.returncode, done.stdout) == (0, "")
