# SPDX-License-Identifier: MIT
"""A host's disks have to hold every kernel that a run would build for it."""

import pytest

from leakbench.errors import BadInput
from leakbench.hosts.lab.inventory import Inventory
from leakbench.plan import planner
from leakbench.plan.request import Request


@pytest.mark.parametrize(
    ("short", "free"),
    [
        ("/var/lib", "var/lib 300 1048576\nlib/modules 9000 1048576"),
        ("/lib/modules", "var/lib 9000 1048576\nlib/modules 300 1048576"),
    ],
)
def test_room_for_one_kernel_is_too_little_for_the_full_tier(
    intel, project, monkeypatch, short, free
):
    intel.command("stat", f"{free}\nboot 9000 1048576")
    found = intel.survey()
    monkeypatch.setattr(Inventory, "_look", lambda self: found)
    monkeypatch.setenv("LEAKBENCH_CACHE", str(project.folder / "cache"))
    monkeypatch.chdir(project.folder)
    project.write("hosts/intel.yaml", "ssh: spare\ndedicated: true")
    chosen = {"platform": "intel", "attacks": ["shin"], "defenses": ["prefence"]}
    chosen["out"] = str(project.out)
    assert planner.make(Request(**chosen)).jobs
    # Stock, PreFence alone, and all series together.
    with pytest.raises(BadInput, match=f"Free space: 3.. MB in {short}. Make .* for 3 kernels"):
        planner.make(Request(**chosen, tier="full"))
