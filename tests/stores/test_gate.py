# SPDX-License-Identifier: MIT
"""`leakbench stores --fail`, and the control stores that it lets through."""

import json

import pytest

pytestmark = pytest.mark.toolchain

SOURCE = """volatile long cell[2] __attribute__((aligned(16)));
KEEP void leaf(void) {}
KEEP void inner(void) { leaf(); }
KEEP void framed(void) { inner(); }
#define FOUR(call) call; call; call; call;
KEEP void clean(void) { FOUR(framed()) }
KEEP void toggle(void) { FOUR(cell[0] ^= 1) }
KEEP void leaky(void) { clean(); toggle(); }
int main(void) { leaky(); }"""


@pytest.mark.parametrize(
    ("arch", "flags", "kinds"),
    [
        ("x86_64", "-static -fno-omit-frame-pointer", {"call", "push"}),
        ("x86_64", "-pie -fstack-protector-all", {"call", "mov"}),
        ("aarch64", "-static -fomit-frame-pointer", {"str"}),
        ("aarch64", "-pie -fstack-protector-all -mbranch-protection=standard", {"stp", "str"}),
    ],
)
def test_control_stores_repeat_and_pass(cc, traced, arch, flags, kinds):
    cc(SOURCE, flags, arch)
    found = traced("clean")
    assert {site.instruction.split()[0] for site in found.sites} == kinds
    assert all(site.control for site in found.sites)
    assert found.passed


@pytest.mark.parametrize(
    ("arch", "body", "control"),
    [
        ("x86_64", "push %rbp; xor %eax, %eax; mov %rsp, %rbp; pop %rbp", True),
        ("x86_64", "push %rbp; mov %rdi, %rbp; mov %rsp, %rbp; pop %rbp", False),
        ("x86_64", "push %rbp; pop %rbp", False),
        ("aarch64", "str x30, [sp, -16]", True),
        ("aarch64", "mov x9, x30; mov x30, 7; str x30, [sp, -16]; mov x30, x9", False),
        ("aarch64", "stp x30, x19, [sp, -16]", False),
    ],
)
def test_data_in_the_frame_and_link_registers_is_not_control(cc, traced, arch, body, control):
    source = f"""asm(".text; save: {body}; ret"); void save(void);
    int main(void) {{ static volatile int i; while (i++ < 3) save(); }}"""
    cc(source, arch=arch)
    assert [site.control for site in traced("save").sites] == [control]


def test_only_fail_turns_a_repeat_into_a_status(project, cc):
    cc(SOURCE)
    assert project.leakbench("stores", "--function", "leaky", "program").returncode == 0
    assert project.leakbench("stores", "--fail", "--function", "clean", "program").returncode == 0
    done = project.leakbench("stores", "--fail", "--function", "leaky", "program")
    assert (done.returncode, "3 stores repeat a block, in toggle:" in done.stderr) == (1, True)
    assert done.stdout.endswith(" control, 0 allowed, 3 other.\n")


@pytest.mark.parametrize(("pattern", "passed"), [("tog*", True), ("tog", False), ("leaky", False)])
def test_allowed_repeats_pass_and_stay_listed(project, cc, pattern, passed):
    cc(SOURCE)
    options = ["--fail", "--json", "--function", "leaky", "--allow", "x", "--allow", pattern]
    done = project.leakbench("stores", *options, "program")
    found = json.loads(done.stdout)
    assert (done.returncode, found["passed"]) == (int(not passed), passed)
    assert {site["allowed"] for site in found["sites"] if site["function"] == "toggle"} == {passed}
    assert found["repeats"]["allowed" if passed else "other"] == 3
    assert found["repeats"]["control"] > 0
