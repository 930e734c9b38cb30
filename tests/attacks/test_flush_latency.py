# SPDX-License-Identifier: MIT
"""The time of a switch shows how many lines the victim left dirty."""

import pytest

pytestmark = [pytest.mark.toolchain, pytest.mark.twin]


def verdicts(project, machine, defense):
    done = project.run("--machine", machine, "--attack=flush-latency", "--defense", defense)
    assert done.returncode == 0
    return {row["defense"]: row["verdict"] for row in project.summary["leakage"]}


def test_a_flush_opens_the_channel(project):
    found = verdicts(project, "rocket", "flush-naive")
    assert found == {"none": "inconclusive", "flush-naive": "leak"}


def test_secure_pages_do_not_close_it(project):
    found = verdicts(project, "haswell-ep", "catalyst+flush-naive")
    assert found["catalyst+flush-naive"] == "leak"
