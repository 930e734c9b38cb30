# SPDX-License-Identifier: MIT
"""What the pass cannot protect is an error or a warning, with its source line."""

import re

import pytest

pytestmark = pytest.mark.toolchain

# The body is on line 4.
PROGRAM = """#include <zebrafix.h>
#include <setjmp.h>
void unknown(void *); long syscall(long, ...); int printf(const char *, ...); \
 extern void *outside; static int counter; static jmp_buf back;
ZEBRAFIX long secret(long at) {{ char key[16] = {{ 1 }}; key[at] = 2; {body}; return key[1]; }}
"""
REFUSED = {
    'asm volatile("incb (%0)" : : "r"(key) : "memory")': "inline assembly touches protected",
    'asm volatile("incb %0" : "+m"(key[1]))': "inline assembly touches protected",
    'asm volatile("incb (%0)" : : "r"((long)key) : "memory")': "inline assembly touches",
    "unknown(key)": "escapes to `unknown`",
    "volatile long box[] = { (long)key }; unknown((void *)box[at])": "escapes to `unknown`",
    "volatile long box[] = { (long)key }; syscall(at, box[at] + 1)": "escapes to `syscall`",
    'printf("%s.", key)': "escapes to `printf`",
    "void *box[] = { key }; unknown(box)": "escapes to `unknown`",
    "counter += at; unknown(&counter)": "escapes to `unknown`",
    "((void (*)(void *))outside)(key)": "escapes to a function pointer",
    "outside = key": "stored where unknown code can read it",
    "__atomic_add_fetch(&key[at], 1, __ATOMIC_SEQ_CST)": "an atomic operation",
    "setjmp(back)": "setjmp() cannot be protected",
    "if (at) return (long)__builtin_malloc(at)": "returned to code outside the link",
}
ACCEPTED = [
    'asm volatile("" : : "r"(key) : "memory")',
    'asm volatile("" : "+m"(key))',
    'asm volatile("rolq %0" : "+r"(at)); key[2] = at',
    "unknown((void *)0)",
]


def link(cc, text, flags=""):
    (cc.folder / "given.c").write_text(text)
    return cc.shell(f"zebrafix-cc -O2 -fPIC -shared {flags} given.c -o given.so")


@pytest.mark.parametrize("body", REFUSED)
def test_what_cannot_be_protected_is_refused_with_its_line(cc, body):
    done = link(cc, PROGRAM.format(body=body))
    assert done.returncode
    assert "error: given.c:4: in secret: zebrafix: " in done.stderr
    assert REFUSED[body] in done.stderr
    assert not (cc.folder / "given.so").exists()


@pytest.mark.parametrize("body", ACCEPTED)
def test_barriers_and_calls_without_protected_memory_are_accepted(cc, body):
    done = link(cc, PROGRAM.format(body=body))
    assert (done.returncode, done.stderr) == (0, "")


def test_a_variadic_function_is_refused(cc):
    done = link(
        cc,
        "#include <zebrafix.h>\n#include <stdarg.h>\n"
        "ZEBRAFIX int sum(int n, ...) { va_list v; va_start(v, n); return va_arg(v, int); }",
    )
    assert "error: given.c:3: in sum: zebrafix: a variadic function" in done.stderr


def test_a_spill_that_is_left_is_listed(cc):
    done = link(
        cc,
        "#include <zebrafix.h>\nvoid other(void);\n"
        "ZEBRAFIX long double held(long double x) { x *= x; other(); return x + 1; }",
    )
    assert done.returncode == 0
    assert "warning: given.c:3: in held: zebrafix: the code generator stores" in done.stderr


@pytest.mark.parametrize(
    ("call", "warning"),
    [
        ("prebuilt(key)", "`prebuilt` may be given a secret"),
        ("prebuilt((char *)(long)*key)", "`prebuilt` may be given a secret"),
        ("fwrite(key, 1, 32, stdout)", "`fwrite` keeps a plain copy"),
        ("hook(key)", "a function pointer may be given a secret"),
        ("*(volatile __int128 *)key / *key", "the compiler calls `__divti3`"),
    ],
)
def test_a_secret_that_reaches_prebuilt_code_is_a_warning(cc, call, warning):
    done = link(
        cc,
        "#include <zebrafix.h>\nint prebuilt(char *), (*hook)(char *);\n"
        f"ZEBRAFIX int sign(char *key) {{ return {call}; }}",
        "-include stdio.h",
    )
    assert done.returncode == 0
    assert f"warning: given.c:3: in sign: zebrafix: {warning}" in done.stderr


LOGGING = """#include <stdio.h>
#include <zebrafix.h>
{mark} __attribute__((noinline)) static void say(int n) {{
    char line[9]; snprintf(line, 9, "%d", n); puts(line); }}
ZEBRAFIX int sign(int n) {{ say(n); return n; }}
"""


def test_the_advice_to_leave_a_function_out_can_be_followed(cc):
    refused = link(cc, LOGGING.format(mark=""), "-D_FORTIFY_SOURCE=2")
    assert "error: given.c:4: in say: " in refused.stderr
    advice = re.search("--zebrafix-skip=\\w+", refused.stderr)[0]
    for mark, flag in (("", advice), ("ZEBRAFIX_SKIP", "")):
        done = link(cc, LOGGING.format(mark=mark), f"{flag} --zebrafix-report")
        assert (done.returncode, "warning" in done.stderr) == (0, False)
        assert "given.c:5: in sign: zebrafix: leaves out on purpose: say" in done.stderr
    late = cc.shell(f"""sed -i s/ZEBRAFIX_SKIP// given.c; zebrafix-cc -O2 -fPIC -c given.c
        zebrafix-cc -shared {advice} given.o""")
    assert (late.returncode, late.stderr) == (0, "")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-fsanitize=address -fno-sanitize-link-runtime", "-fsanitize"),
        ("-pg", "-pg"),
        ("-fsplit-stack", "-fsplit-stack"),
        ("-mgeneral-regs-only", "-mgeneral-regs-only"),
        ("-Dlong='__attribute__((ms_abi)) long'", "the default calling convention"),
    ],
)
def test_an_option_that_clashes_is_named(cc, flags, cause):
    text = "#include <zebrafix.h>\nZEBRAFIX long sign(int *key) { return ++*key; }"
    done = link(cc, text, flags)
    assert re.search(f"error: given.c:2: in sign: zebrafix: .*{cause}", done.stderr)


def test_a_mark_on_a_prototype_protects_the_definition_that_sees_it(cc):
    (cc.folder / "main.c").write_text('#include "sign.h"\nint main(int n) { return sign(n); }')
    (cc.folder / "sign.h").write_text("#include <zebrafix.h>\nZEBRAFIX int sign(int);")
    (cc.folder / "sign.c").write_text("int sign(int n) { volatile int k = n; return k - 1; }")
    line = "zebrafix-cc -w -O2 --zebrafix-report main.c sign.c {} && ./a.out"
    seen, unseen = (cc.shell(line.format(flag)) for flag in ("-include sign.h", ""))
    assert (seen.returncode, unseen.returncode) == (0, 0)
    assert "in sign: zebrafix: fresh stores" in seen.stderr
    assert "the entry point `sign` is not protected" in unseen.stderr


def test_the_mode_of_a_file_is_honoured_or_refused(cc):
    done = cc.shell("""zebrafix-cc -O2 --zebrafix-mode=dmp -c /run/tests/threads.c
        zebrafix-cc threads.o -o unsaid
        zebrafix-cc --zebrafix-mode=dmp threads.o -o said
        cmp said unsaid
        objdump -d unsaid | grep -c pshufb
        zebrafix-cc --zebrafix-mode=counter threads.o""")
    assert int(done.stdout) > 0
    assert done.returncode
    assert "both counter and dmp were given" in done.stderr


def test_an_entry_point_that_no_file_defines_is_named(cc):
    done = link(cc, "int sign(void) { return 1; }", "--zebrafix-entry=sing")
    assert "the entry point `sing` is not protected" in done.stderr


def test_another_linker_cannot_leave_an_entry_point_unprotected(cc):
    (cc.folder / "given.c").write_text("int main(void) { return 0; }")
    done = cc.shell(
        "zebrafix-cc --zebrafix-entry=main -c given.c; clang-19 -flto -fuse-ld=lld given.o"
    )
    assert "undefined symbol: zebrafix_protect_caller" in done.stderr


@pytest.mark.parametrize(
    ("option", "fix"),
    [("--zebrafix-mode=fast", "choose counter, dmp or off"), ("--zebrafix-on", "unknown option")],
)
def test_a_wrong_option_is_one_message(cc, option, fix):
    done = cc.shell(f"zebrafix-cc {option} given.c")
    assert done.returncode == 2
    assert fix in done.stderr
    assert done.stderr.count("\n") == 1
