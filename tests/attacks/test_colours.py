# SPDX-License-Identifier: MIT
"""An L1D whose way spans several pages: the attacks on it have to work in every process."""

import pytest

from leakbench.build import programs
from leakbench.build.arch import ARCHES
from leakbench.catalog.index import Catalog
from leakbench.formats.attack import read
from leakbench.hosts.setup import Setup
from leakbench.hosts.twin.host import TwinHost
from leakbench.hosts.twin.target import TwinTarget
from leakbench.stats.leakage import Trials, assess

pytestmark = [pytest.mark.toolchain, pytest.mark.twin]

PROCESSES = 8
# Frees every fourth of many frames, so that the next process gets runs of one colour.
FRAGMENT = """
cd "$(mktemp -d)"
for i in $(seq 400); do for part in a b c d; do echo > $i.$part; done; done
rm *.a
"""


@pytest.mark.parametrize("name", ["prime-probe-l1", "evict-reload-l1"])
def test_the_leak_shows_whatever_pages_the_kernel_deals(name, tmp_path):
    catalog = Catalog()
    machine, attack = catalog.machines["cortex-a72"], catalog.attacks[name]
    arch = ARCHES[machine.arch]
    built = programs.attack(arch, attack, catalog.victims["single-lookup"]).ensure()
    kernel = TwinTarget(machine, catalog.defenses.values()).kernel(Setup())
    blind = []
    with TwinHost(machine, kernel=kernel, seed=1, console=tmp_path / "console.log") as host:
        host.install([programs.base(arch).ensure(), built])
        for seed in range(PROCESSES):
            assert host.run(FRAGMENT, timeout=300, measure=False).status == 0
            command = f"attacker --seed {seed} --trials 200 -- {programs.BIN}/victim"
            done = host.run(command, timeout=300, measure=True)
            assert done.status == 0, done.stderr
            rows = read(done.stdout).table.to_numpy()
            if assess(Trials(rows[:, 1], rows[:, 2:], rows[:, 0])).p_value >= 0.001:
                blind.append(seed)
    assert blind == []
