# SPDX-License-Identifier: MIT
"""What a guest program can see of transient windows."""

import pytest

pytestmark = pytest.mark.twin

RUN = [
    *("plain", "across_blocks", "checked_twice", "near", "through_vector", "after_store"),
    *("after_flushes", "past_flushes"),
]
NOT_RUN = [
    *("cached_bound", "unrelated_miss", "fenced", "after_syscall", "masked", "far"),
    *("after_division", "from_absent_page"),
]


@pytest.fixture(scope="module")
def after(twin, readings):
    return readings(twin, "transient")


@pytest.mark.parametrize("name", RUN)
def test_a_load_in_a_window_leaves_its_line(after, name):
    assert after.level(name) == "l1d"


def test_a_load_after_a_fault_leaves_its_line(after):
    # The kernel then delivers a signal, and its own data can push the line out of the L1.
    assert after.level("after_fault") in ("l1d", "l2")


@pytest.mark.parametrize("name", NOT_RUN)
def test_a_load_that_no_window_reaches_leaves_nothing(after, name):
    assert after.level(name) == "memory"


def test_a_store_in_a_window_never_reaches_memory(after):
    assert after["stored"] == 0


def test_a_machine_without_speculation_has_no_window(machine, new_twin, guest_programs, readings):
    with new_twin(machine.model_copy(update={"speculation": None})) as host:
        host.install([guest_programs])
        after = readings(host, "transient")
    assert {after.level(name) for name in (*RUN, "after_fault")} == {"memory"}


def test_windows_go_on_when_their_code_outgrows_the_translator(twin, readings):
    counts = readings(twin, "many_paths")
    # An interrupt can fall between a branch and its window.
    assert counts["reached"] > 0.99 * counts["paths"]
