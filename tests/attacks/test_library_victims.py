# SPDX-License-Identifier: MIT
"""The victims that run a library's exponentiation, and the decoding of their time slots."""

import platform
import random
import re
import subprocess
from pathlib import Path

import pytest

from leakbench import paths
from leakbench.build import outside
from leakbench.build.arch import ARCHES
from leakbench.build.compiler import Compiler, own_files

pytestmark = pytest.mark.toolchain

INSPECT = "/run/in/tests/attacks/inspect"
SQUARES = {"gnupg-modexp": "mpih_sqr_n_basecase", "tommath-modexp": "s_mp_sqr_fast"}
PAGE, QUOTA, KEY_BITS = 4096, 8, 128
each_victim = pytest.mark.parametrize("name", SQUARES)


@pytest.fixture(scope="module")
def inspect(attack_catalog):
    """Links a driver from inspect/ with a victim, and returns the numbers that it prints."""

    def run(driver, name, arguments, more=""):
        victim, compiler = attack_catalog.victims[name], Compiler.of(ARCHES[platform.machine()])
        script = (
            f"{compiler.command(victim.build)} -static -I{INSPECT} {INSPECT}/{driver}.c {more} "
            f"{outside.arguments(compiler, victim.build, 'victim')} -o /run/out/inspect"
        )
        inputs = own_files(victim.folder, "victim") | outside.inputs(compiler, victim.build)
        inputs["attacks/prime-probe-llc"] = paths.shipped() / "attacks/prime-probe-llc"
        inputs["tests/attacks/inspect"] = Path(__file__).parent / "inspect"
        program = compiler.recipe("inspect-victim", script, inputs, []).ensure() / "inspect"
        printed = subprocess.check_output([program, *map(str, arguments)], timeout=120)
        return [int(line) for line in printed.split()]

    return run


def power(inspect, name, limbs, bits, *numbers):
    """The marked ranges, and the power of (modulus, base, exponent)."""
    words = [number >> 64 * limb & 2**64 - 1 for number in numbers for limb in range(limbs)]
    printed = inspect("power", name, [limbs, bits, *words])
    return printed[:-limbs], sum(word << 64 * limb for limb, word in enumerate(printed[-limbs:]))


@each_victim
@pytest.mark.parametrize("limbs", [1, 8, 48, 64])
def test_the_power_agrees_with_pow(inspect, name, limbs):
    generator, bits = random.Random(limbs), 64 * limbs
    used = min(bits - 3, 509)
    for modulus in (2**bits - 1, generator.getrandbits(bits - 9) | 1):
        for base, exponent in [
            (generator.randrange(modulus), generator.getrandbits(bits)),
            (modulus - 1, 2**bits - 1),
            (3, generator.getrandbits(bits)),
            (0, 5),
            (2, 0),
        ]:
            _, result = power(inspect, name, limbs, used, modulus, base, exponent)
            assert result == pow(base, exponent % 2**used, modulus)


@pytest.mark.parametrize(("name", "multipliers"), [("gnupg-modexp", 0), ("tommath-modexp", 16)])
def test_a_workload_marks_code_and_multipliers_within_the_quota(inspect, name, multipliers):
    ranges, _ = power(inspect, name, 48, 384, 2**3072 - 1, 2, 1)
    starts, lengths = ranges[::2], ranges[1::2]
    assert [each % PAGE for each in ranges[:4]] == [0] * 4
    assert sum(lengths[2:]) >= multipliers * 3072 // 8
    pages = [-(-(start % PAGE + size) // PAGE) for start, size in zip(starts, lengths, strict=True)]
    assert sum(pages) <= QUOTA


@each_victim
@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86's trap flag")
def test_the_class_picks_the_routine_and_shows_on_no_unmarked_page(inspect, name):
    # These cross from one exponentiation into the next.
    classes = [0, 1, 1, 0, 1, 0, 0, 1]
    link = f"-Wl,--defsym=square={SQUARES[name]}"
    marked, misplaced, *slots = inspect("follow", name, [KEY_BITS - 2, *classes], link)
    assert (marked <= QUOTA * PAGE, misplaced) == (True, 0)
    assert slots[0::3] == classes
    assert slots[1::3] == [1 - each for each in classes]
    assert len(set(slots[2::3])) == 1


def decode(inspect, name, keys):
    """For each key: whether a scan would find the square routine, and the guess."""
    octets = [octet for key in keys for octet in key.to_bytes(KEY_BITS // 8, "big")]
    printed = inspect("decode", name, octets, "/run/in/attacks/prime-probe-llc/exponent.c")
    rows = [printed[at : at + 18] for at in range(0, len(printed), 18)]
    return [(row[0] >= row[1], int.from_bytes(bytes(row[2:]), "big")) for row in rows]


@pytest.fixture(scope="module")
def keys():
    generator = random.Random(1)
    return [generator.getrandbits(KEY_BITS) for _ in range(200)]


def test_square_and_multiply_shows_every_bit(inspect, keys):
    assert decode(inspect, "gnupg-modexp", keys) == [(True, key) for key in keys]
    extremes = [0, 1, 2**KEY_BITS - 1]
    assert [guess for _, guess in decode(inspect, "gnupg-modexp", extremes)] == extremes


def test_a_sliding_window_shows_all_but_the_inside_of_each_window(inspect, keys):
    right = 0
    for key, (found, guess) in zip(keys, decode(inspect, "tommath-modexp", keys), strict=True):
        shown = re.sub("1...", "1000", f"{key:0128b}")
        assert found
        # A lone 1 among the last three bits can pass for the end of a window.
        assert f"{guess:0128b}"[:-6] == shown[:-6]
        right += KEY_BITS - (key ^ guess).bit_count()
    # Two bits in five show, and half of the others are 0.
    assert right / len(keys) / KEY_BITS == pytest.approx(0.7, abs=0.01)


def test_bits_after_the_last_window_are_decoded_singly(inspect):
    keys = [0b1000_101, 0b1000_011, 0b1000_1]
    assert [guess for _, guess in decode(inspect, "tommath-modexp", keys)] == keys
