# SPDX-License-Identifier: MIT
"""FlushBlocker steps a program with more flushes than debug registers, and it can time out."""

import pytest

from leakbench.build import programs
from leakbench.build.arch import ARCHES
from leakbench.tools.scan import tree

pytestmark = pytest.mark.toolchain

DEBUG_REGISTERS = 4


@pytest.mark.parametrize("name", ["flush-reload", "prime-probe-llc", "rowhammer", "spectre-v1"])
def test_an_attackers_flushes_fit_in_the_debug_registers(attack_catalog, name):
    attack = attack_catalog.attacks[name]
    victim = attack_catalog.victims[attack.victim] if attack.victim else None
    built = programs.attack(ARCHES["x86_64"], attack, victim).ensure()
    (file,) = tree.scan([built / programs.BIN.lstrip("/") / "attacker"]).files
    assert 0 < sum(site.place == "instruction" for site in file.sites) <= DEBUG_REGISTERS
