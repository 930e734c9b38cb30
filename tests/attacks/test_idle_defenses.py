# SPDX-License-Identifier: MIT
"""On this machine, an attack that sometimes fails by itself must not make a defense look good."""

import pytest

pytestmark = [pytest.mark.toolchain, pytest.mark.full]
ATTACKS = ("prime-probe-l1", "shin", "stride-training")


@pytest.mark.parametrize("seed", range(1, 11))
def test_a_defense_that_does_nothing_against_an_attack_never_gets_no_leak(project, seed):
    project.defense("idle")
    chosen = [f"--defense={name}" for name in ("idle", "zebrafix", "zebrafix-dmp")]
    assert (
        project.run(*chosen, *(f"--attack={a}" for a in ATTACKS), f"--seed={seed}").returncode == 0
    )
    rows = project.summary["leakage"]
    assert len(rows) == 4 * len(ATTACKS)
    assert [(row["attack"], row["defense"]) for row in rows if row["verdict"] == "no-leak"] == []
