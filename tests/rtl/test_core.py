# SPDX-License-Identifier: MIT
"""Rocket with FASe against the stock core and a plain memory, and programs that misbehave."""

import re
from pathlib import Path

import pytest

import rtl_core
import rtl_error
from leakbench.errors import LeakbenchError, Unsupported
from leakbench.hosts.rtl.target import RtlTarget
from leakbench.hosts.setup import Setup
from leakbench.results import twin_error

pytestmark = [pytest.mark.rtl, pytest.mark.full]

HERE = Path(__file__).parent
SHUFFLE = HERE / "module" / "leakbench_shuffle.c"
WORDS, STEPS, MODULUS = 8192, 20000, 2**64
DISCARDS = "+      val discard_line = s2_valid_flush_line && s2_req.size(1)"


def digest_without_a_cache(state):
    words, digest, span = [0] * WORDS, 0, WORDS
    for _ in range(STEPS):
        state = (state * 6364136223846793005 + 1442695040888963407) % MODULUS
        choice, at = state >> 56, (state >> 32) % span
        if choice in (5, 6):
            span = WORDS >> (state >> 32) % 12
        elif choice >= 120:
            digest = (digest * 31 + words[at]) % MODULUS
        elif choice >= 7:
            digest += words[at] * (choice >= 100)
            words[at] = state
    for word in words:
        digest = (digest * 31 + word) % MODULUS
    return digest % (2**31 - 1)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_no_data_is_lost_under_random_loads_stores_and_flushes(seed):
    assert rtl_core.call(SHUFFLE, [seed]) == [digest_without_a_cache(seed)]


def test_data_is_lost_if_a_flush_leaves_out_the_write_backs_of_one_set(tmp_path):
    broken = f"{DISCARDS} || s2_flush_valid && s2_vaddr(11, 6) === 23.U"
    patches = rtl_core.altered({DISCARDS: broken}, tmp_path)
    try:
        assert rtl_core.call(SHUFFLE, [1], patches) != [digest_without_a_cache(1)]
    except LeakbenchError as error:
        # The caller may have a line of its stack in that set.
        assert "Segmentation fault" in str(error)


@pytest.mark.parametrize(
    ("name", "benchmark"),
    [
        *(("embedded", name) for name in ("sort", "checksum", "paths", "search")),
        ("aes-stream", "loop"),
        ("context-switch", "yield"),
    ],
)
def test_unused_fase_changes_no_result_and_no_cycle(name, benchmark):
    """Each of these programs checks its own result."""
    target, workload = RtlTarget(), rtl_core.resized(name, ROUNDS=100)
    trees = rtl_core.trees_of(target, workload, Setup())

    def run(patches):
        with rtl_core.started(trees, patches=patches) as (core, log):
            return rtl_core.cycles(core, target, workload, benchmark, Setup()), log.read_text()

    times, log = run([])
    assert times and int(re.search(r"cycles=(\d+)", log)[1]) > 100_000
    assert run(None) == (times, log)


@pytest.fixture
def misbehaving():
    with rtl_core.started([rtl_core.compiled(HERE / "misbehave.c")]) as started:
        yield started


def test_a_system_call_that_the_supervisor_lacks_is_named(misbehaving):
    with pytest.raises(Unsupported, match="lacks the system call socket"):
        rtl_core.output(misbehaving[0], "misbehave socket")


def test_only_the_supervisor_may_flush(misbehaving):
    with pytest.raises(LeakbenchError, match="Illegal instruction"):
        rtl_core.output(misbehaving[0], "misbehave scflush")


def test_a_program_that_never_ends_stops_at_the_cycle_limit_and_keeps_its_log(misbehaving):
    core, log = misbehaving
    done = core.run("/usr/local/bin/misbehave spin", timeout=5)
    assert (done.status, done.stdout) == (1, b"started\n")
    assert b"limit of 1000000 cycles" in done.stderr
    assert re.search(r"cycles=1000001 .* last_pcs=(\w+,){15}", log.read_text())


def test_the_twin_has_the_latencies_of_the_core():
    given = rtl_core.CATALOG.machines["rocket"].parameters()
    found = rtl_error.latencies()
    assert {name: given[name] for name in found} == found


def test_the_twins_stated_error_is_its_present_one():
    stated, found = twin_error.of([], "rocket"), rtl_error.compare().summary()
    assert found.programs == stated.programs
    assert found.median_time_error == pytest.approx(stated.median_time_error, abs=0.02)
