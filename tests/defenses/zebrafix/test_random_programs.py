# SPDX-License-Identifier: MIT
"""Csmith's programs give the same checksum with and without the pass, whatever the flags."""

import random

import pytest

pytestmark = pytest.mark.toolchain

# One of each list, or none.
CHOICES = [
    ["-O1", "-O2", "-O3", "-Os", "-Oz", "-Og"],
    ["-g"],
    ["-fPIC", "-fPIE"],
    ["-fstack-clash-protection"],
    ["-fstack-protector-strong", "-fstack-protector-all"],
    ["-D_FORTIFY_SOURCE=2", "-D_FORTIFY_SOURCE=3"],
    [f"-fzero-call-used-regs={which}" for which in ("all", "used", "all-arg", "used-gpr")],
    ["-ftrivial-auto-var-init=zero", "-ftrivial-auto-var-init=pattern"],
    ["-fno-omit-frame-pointer"],
    ["-fno-inline", "-funroll-loops"],
    ["-fno-strict-aliasing", "-fwrapv"],
    ["-fno-plt", "-fexceptions", "-fpatchable-function-entry=2"],
]
OF_ARCH = {
    "x86_64": [
        ["-fcf-protection"],
        ["-march=x86-64-v2", "-march=x86-64-v3"],
        ["-mretpoline", "-mstackrealign", "-mharden-sls=all", "-mspeculative-load-hardening"],
    ],
    "aarch64": [
        ["-mbranch-protection=standard"],
        ["-march=armv8.2-a", "-mcpu=cortex-a72"],
        ["-mharden-sls=all", "-mno-outline-atomics", "-ffixed-x18"],
    ],
}
SLOW = [pytest.mark.full, pytest.mark.libraries]


@pytest.mark.parametrize(
    "seed", [*range(1, 9), *(pytest.param(seed, marks=SLOW) for seed in range(9, 301))]
)
def test_a_random_program_has_the_same_checksum(cc, seed):
    arch, mode = list(OF_ARCH)[seed % 2], ("counter", "dmp")[seed // 2 % 2]
    chance = random.Random(seed)
    flags = [chance.choice(["", *each]) for each in CHOICES + OF_ARCH[arch]]
    # With func_1 alone, unprotected code reads the protected globals for the checksum.
    entry = "main" if seed % 7 == 0 else "func_1"
    assert cc.shell(f"csmith --seed {seed} --max-funcs 6 > random.c").returncode == 0
    arguments = f"-w -O0 {' '.join(flags)} -I/usr/include/csmith random.c"
    built = cc.build(arguments, "off", arch)
    assert built.returncode == 0, built.stderr
    plain = cc.run(arch, seconds=2)
    if plain.returncode == 124:
        pytest.skip("Csmith's programs need not end, and this one runs on")
    if plain.returncode > 128:
        pytest.skip("with these flags, clang miscompiles it without the pass")
    assert plain.stdout.startswith("checksum")
    assert cc.output(f"--zebrafix-entry={entry} {arguments}", mode, arch) == plain.stdout
