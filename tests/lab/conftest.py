# SPDX-License-Identifier: MIT
"""One stock install for all tests of a file, which has to be as it was after each."""

import signal

import pytest

from guest import DEBIAN_12, LabGuest, state, user


@pytest.fixture(autouse=True)
def heeds_ctrl_c():
    """A shell's background job ignores it, and would pass that on to what we start."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="module")
def running(request, tmp_path_factory):
    stock = getattr(request.module, "STOCK", DEBIAN_12)
    with LabGuest(stock, tmp_path_factory.mktemp("guest"), model=False) as guest:
        yield guest


@pytest.fixture
def guest(running, project):
    running.wait()
    user.describe(project, running)
    running.as_found, whole = state.in_force(running), state.whole(running)
    yield running
    user.describe(project, running)
    assert project.leakbench("restore").returncode == 0
    assert state.whole(running) == whole
