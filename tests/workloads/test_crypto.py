# SPDX-License-Identifier: MIT
"""The crypto workload gives the right outputs, with plain gcc and under ZebraFix."""

import base64
import hashlib
import platform
import re
import string
import subprocess
from functools import cache

import pytest

from leakbench.build import debian, programs, root
from leakbench.build.arch import ARCHES
from leakbench.catalog.index import Catalog
from leakbench.formats import metrics

pytestmark = pytest.mark.toolchain

NATIVE = platform.machine()
FOREIGN = "aarch64" if NATIVE == "x86_64" else "x86_64"
PROGRAMS = ("ed25519", "sha512", "chacha20", "base64-decode")
ONLY_TIMED = ("chacha20-decrypt", "base64-encode")
BUILDS = [
    *((defense, NATIVE) for defense in ("zebrafix", "zebrafix-dmp")),
    pytest.param("zebrafix:unused", NATIVE, marks=pytest.mark.full),
    *(
        pytest.param(defense, FOREIGN, marks=pytest.mark.full)
        for defense in ("none", "zebrafix", "zebrafix-dmp")
    ),
]
SEED, INPUTS = 7, 512  # one of each length
WORD = 2**64


@cache
def trees(defense, arch):
    catalog = Catalog()
    stack = catalog.stack(defense, "test")
    libc, own = programs.workload(ARCHES[arch], catalog.workloads["crypto"], stack)
    return {"/run/libc": libc.ensure(), "/run/own": own.ensure()}


def run(program, *arguments, defense="none", arch=NATIVE):
    line = [f"/run/own{programs.BIN}/{program}", *map(str, arguments)]
    if arch != NATIVE:
        root.require(["qemu-user"])
        libraries = f"LD_LIBRARY_PATH=/run/libc/usr/lib/{ARCHES[arch].triple}"
        line = [f"qemu-{arch}", "-L", "/run/libc/usr", "-E", libraries, *line]
    command = root.command(line, read=trees(defense, arch))
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def output(program, *arguments, **build):
    done = run(program, *arguments, **build)
    assert done.returncode == 0, done.stderr
    return done.stdout


def random_input(index):
    """What the driver draws, after 64 bytes of key."""
    state, drawn = SEED << 32 | index, bytearray()
    for _ in range(64 + index * 37 % 512):
        state = (state * 6364136223846793005 + 1442695040888963407) % WORD
        drawn.append(state >> 56)
    return drawn[64:]


def decoded(drawn):
    alphabet = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
    return base64.b64decode("".join(alphabet[byte % 64] for byte in drawn[: len(drawn) // 4 * 4]))


@pytest.mark.parametrize(
    ("program", "reference"),
    [
        ("sha512", lambda drawn: hashlib.sha512(drawn).digest()),
        ("base64-decode", decoded),
        ("base64-encode", base64.b64encode),
    ],
)
def test_the_digest_covers_every_output(program, reference):
    digest = 0xCBF29CE484222325
    for byte in b"".join(reference(random_input(index)) for index in range(INPUTS)):
        digest = (digest ^ byte) * 0x100000001B3 % WORD
    assert output(program, "digest", SEED, INPUTS) == f"{digest:016x}\n"


@pytest.mark.parametrize(("defense", "arch"), BUILDS)
@pytest.mark.parametrize("program", PROGRAMS + ONLY_TIMED)
def test_a_build_passes_the_vectors_and_agrees_on_random_inputs(program, defense, arch):
    theirs = output(program, "digest", SEED, INPUTS, defense=defense, arch=arch)
    assert theirs == output(program, "digest", SEED, INPUTS)
    assert theirs != output(program, "digest", SEED + 1, INPUTS)


@pytest.mark.parametrize(("defense", "arch"), BUILDS)
def test_a_build_signs_as_libsodiums_own_tests_expect(defense, arch):
    source = (debian.source("libsodium").ensure() / "test/default/sign.c").read_text()
    records = re.findall(r'\{\{(.*?)\},\{.*?\},\{(.*?)\},"(.*?)"\}', re.sub(r"\s", "", source))
    assert len(records) == 1024
    for record in records[::93]:
        seed, signature, message = ("".join(re.findall(r"x(\w\w)", part)) for part in record)
        output("ed25519", "check", seed, message, signature, defense=defense, arch=arch)


@pytest.mark.parametrize("defense", ["none", "zebrafix"])
@pytest.mark.parametrize(("claimed", "status"), [(b"foo", 0), (b"fop", 1), (b"fo", 1)])
def test_a_wrong_output_fails_the_check(defense, claimed, status):
    done = run("base64-decode", "check", "", b"Zm9v".hex(), claimed.hex(), defense=defense)
    assert (done.returncode, "wrong output" in done.stderr) == (status, bool(status))


def test_it_reports_the_metrics_that_the_claims_name() -> None:
    text = "".join(output(program, "time", 64) for program in PROGRAMS + ONLY_TIMED)
    text += "".join(output(program, "footprint", 64) for program in PROGRAMS)
    claims = Catalog().experiments["zebrafix-cost"].claims
    claimed = {name for claim in claims for name in claim.metrics}
    assert {each.metric for each in metrics.read(text)} == claimed


@pytest.mark.parametrize("defense", ["none", "zebrafix"])
def test_decryption_undoes_encryption(defense: str) -> None:
    """RFC 8439, A.1, test 2: the key stream of block 1 under a zero key."""
    stream, text = bytes.fromhex("9f07e7be5551387a98ba977c732d080d"), b"sixteen letters."
    secret = bytes(a ^ b for a, b in zip(stream, text, strict=True))
    output("chacha20", "check", "", text.hex(), secret.hex(), defense=defense)
    output("chacha20-decrypt", "check", "", secret.hex(), text.hex(), defense=defense)


def test_the_encoding_of_the_longest_input_has_room() -> None:
    """Mbed TLS writes nothing if it has not. The input takes 4 MiB, and its encoding 5.3."""
    memory, _ = metrics.read(output("base64-encode", "footprint", 4 << 20))
    assert memory.value >= 9 << 10


@pytest.mark.parametrize("defense", ["none", "zebrafix", "zebrafix-dmp"])
def test_zebrafix_interleaves_both_input_and_output(defense):
    """Each takes 4 MiB as it is, and 8 MiB with counters."""
    memory, _ = metrics.read(output("chacha20", "footprint", 4 << 20, defense=defense))
    assert (memory.value >= 16 << 10) == (defense != "none")


@pytest.mark.parametrize(
    "arguments", [(), ("time", 0), ("footprint", (4 << 20) + 1), ("check", "0g", "", "")]
)
def test_bad_arguments_give_no_figure(arguments):
    done = run("sha512", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
