# SPDX-License-Identifier: MIT
"""In the finished binary, no store of a protected call tree repeats a block."""

import re

import pytest

from leakbench.tools.stores import trace

pytestmark = pytest.mark.toolchain

VICTIMS = "/run/attacks/victims"
LADDER = (
    f"--zebrafix-entry=ladder -I/run/attacks/lib -I{VICTIMS}/ct-swap /run/tests/multiply.c "
    f"{VICTIMS}/ladder/ladder.c {VICTIMS}/ct-swap/swap.c"
)
# RFC 7748, section 6.1: Alice's private and public key.
PRIVATE = "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a"
PUBLIC = "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a"
SCALAR = f"{int.from_bytes(bytes.fromhex(PRIVATE), 'little') & 2**255 - 8 | 2**254:064x}"
PRIME = 2**255 - 19


def leftovers(cc, entry, *arguments, least=500):
    found = trace(cc.folder / "program", arguments, [entry])
    assert found.status == 0
    assert found.stores > least
    return [site for site in found.sites if not site.control]


@pytest.mark.parametrize("mode", ["off", "counter", "dmp"])
def test_the_ladder_gives_the_public_key_of_the_rfc(cc, mode):
    assert cc.build(LADDER, mode).returncode == 0
    limbs = [int(word) for word in cc.shell(f"./program {SCALAR}").stdout.split()[:10]]
    x, z = (sum(limb << 51 * i for i, limb in enumerate(limbs[at::2])) for at in (0, 1))
    assert (x * pow(z, -1, PRIME) % PRIME).to_bytes(32, "little").hex() == PUBLIC


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
@pytest.mark.parametrize("mode", ["counter", "dmp"])
def test_the_ladder_repeats_nothing(cc, arch, mode):
    assert cc.build(LADDER, mode, arch).returncode == 0
    assert leftovers(cc, "ladder", SCALAR) == []


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
@pytest.mark.parametrize(
    "flags",
    [
        "-fzero-call-used-regs=all",
        "-fzero-call-used-regs=used -fno-omit-frame-pointer -Oz",
        "-fstack-protector-all -O0",
    ],
)
def test_hardening_does_not_touch_the_counter(cc, arch, flags):
    assert cc.build(f"{flags} -fno-inline {LADDER}", arch=arch).returncode == 0
    assert leftovers(cc, "ladder", SCALAR) == []


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
def test_callbacks_probes_and_many_arguments_repeat_nothing(cc, arch):
    built = cc.build("-fstack-clash-protection /run/tests/calls.c", arch=arch)
    assert "zebrafix:" not in built.stderr
    # The others are the allocator's.
    repeating = leftovers(cc, "run", least=100)
    assert [site for site in repeating if re.search(r"^run$|\.zebrafix", site.function)] == []


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
@pytest.mark.parametrize("mode", ["counter", "dmp"])
def test_children_and_handlers_count_apart_and_no_dead_frame_is_left(cc, arch, mode):
    left, *counters = cc.output("/run/tests/blocks.c", mode, arch).split()
    assert left == "0"
    assert len(set(counters)) == len(counters) == 3 + 2 * 9


def test_without_the_pass_it_does(cc):
    assert cc.build(f"-fno-inline {LADDER}", "off").returncode == 0
    assert "swap_if" in {site.function for site in leftovers(cc, "ladder", SCALAR)}


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
@pytest.mark.parametrize("mode", ["counter", "dmp"])
def test_spills_under_pressure_repeat_nothing(cc, arch, mode):
    built = cc.build("/run/tests/pressure.c", mode, arch)
    assert built.returncode == 0
    assert leftovers(cc, "crowded") == []
