# SPDX-License-Identifier: MIT
"""The three models of memory-centric channels, from command line to summary."""

import pytest

pytestmark = pytest.mark.toolchain
BOTH = ("--defense", "zebrafix", "--defense", "zebrafix-dmp")


def rows(project, *options):
    assert project.run(*options).returncode == 0
    found = project.summary["leakage"]
    assert {row["evidence"] for row in found} == {"modelled"}
    return {(row["defense"], *row["params"].values()): row for row in found}


def assert_recovered(row):
    assert (row["verdict"], row["recovered"], row["recoverable"]) == ("leak", 128, 128)


def assert_hidden(row):
    assert row["verdict"] == "no-leak"
    assert row["recovery_p_value"] > 0.001


def test_ciphertexts_give_away_a_scalar_until_stores_are_fresh(project):
    found = rows(project, "--attack", "ciphertext", "--victim", "ladder", "--defense", "zebrafix")
    assert_recovered(found["none",])
    assert_recovered(found["none", "ladder"])
    assert_hidden(found["zebrafix", "ladder"])


def test_fresh_blocks_hide_silent_stores_only_if_they_are_compared_whole(project):
    found = rows(project, "--attack", "silent-store", "--defense", "zebrafix")
    assert_recovered(found["none", "16"])
    assert_hidden(found["zebrafix", "16"])
    assert_recovered(found["zebrafix", "8"])


def test_pointers_show_through_blocks_but_not_through_words(project):
    found = rows(project, "--attack", "dmp", *BOTH)
    assert_recovered(found["none",])
    assert_recovered(found["zebrafix",])
    assert_hidden(found["zebrafix-dmp",])
    assert found["zebrafix", "ladder"]["verdict"] == "leak"
    assert_hidden(found["zebrafix-dmp", "ladder"])


def victim(project, body):
    project.write(
        "attacks/victims/v/victim.yaml",
        "{format: 1, name: v, summary: x, build: {sources: [victim.c]}}",
    )
    project.write(
        "attacks/victims/v/victim.c",
        f"""
        #include <protect.h>
        #include <unistd.h>
        #include "victim.h"
        struct table victim_setup(void *shared) {{ return (struct table){{ 0, 64 }}; }}
        uint64_t victim_run(void *shared, unsigned int secret) {{ protect_enter(); {body} }}""",
    )
    return rows(project, "--attack", "ciphertext", "--victim", "v", "--defense", "zebrafix")


def test_a_store_that_the_pass_cannot_protect_is_seen(project):
    found = victim(project, "return *(volatile int *)shared = secret;")
    assert found["zebrafix", "v"]["verdict"] == "leak"


def test_what_the_compiler_or_the_observer_declines_is_unsupported(project):
    found = victim(project, "char path[2] = { secret }; return unlink(path + 1);")
    assert {found[name, "v"]["verdict"] for name in ("none", "zebrafix")} == {"unsupported"}
    assert "system call" in found["none", "v"]["reason"]
    assert "victim.c:6" in found["zebrafix", "v"]["reason"]


@pytest.mark.twin
@pytest.mark.full
def test_the_same_holds_on_arm(project):
    options = ("--machine", "cortex-a72", "--attack", "ciphertext", "--defense", "zebrafix")
    found = rows(project, *options)
    assert_recovered(found["none",])
    assert_hidden(found["zebrafix",])
