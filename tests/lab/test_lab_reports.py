# SPDX-License-Identifier: MIT
"""The headline command on each stock install, from its own config to a report and back."""

import json

import pytest

from guest import DEBIAN_12, DEBIAN_13, DEBIAN_13_ARM64, LabGuest, state, user

pytestmark = [pytest.mark.full, pytest.mark.lab, pytest.mark.twin]
# A release names every shared series, as far as it has room.
RELEASE_ENDS = {
    "intel": "-leakbench-catalyst-flush-naive-flushblocker-prefen",
    "arm-rpi4": "-leakbench-flush-naive-prefence",
}


@pytest.mark.parametrize("stock", [DEBIAN_12, DEBIAN_13, DEBIAN_13_ARM64], ids=lambda d: d.name)
def test_defenses_are_built_booted_measured_and_removed(project, stock):
    platform = "intel" if stock.machine.arch == "x86_64" else "arm-rpi4"
    pairs = {"shin": "prefence"} | ({"flush-reload": "flushblocker"} if platform == "intel" else {})
    with LabGuest(stock, project.folder / "guest") as guest:
        user.describe(project, guest, platform, boot_timeout=600)
        as_found, in_force = state.whole(guest), state.in_force(guest)
        assert project.leakbench("doctor", "--platform", platform).returncode == 0
        chosen = [f"--attack={attack}" for attack in pairs]
        chosen += [f"--defense={defense}" for defense in pairs.values()]
        planned = project.run("--platform", platform, *chosen, "--dry-run", "--json")
        changes = json.loads(planned.stdout)["changes"]
        assert state.whole(guest) == as_found

        config = [f"attacks={','.join(pairs)}", f"defenses={','.join(pairs.values())}"]
        assert user.ended(user.snakemake(project, *config, platform=platform))[0] == 0
        assert (project.out / "report.html").exists()
        rows = [row for row in project.summary["leakage"] if row["trials"]]
        assert {row["evidence"] for row in rows} == {"modelled"}
        # An attacker who evicts needs no flush.
        rows = [row for row in rows if row["params"].get("reset") != "evict"]
        for attack, defense in pairs.items():
            for config, verdict in (("none", "leak"), (defense, "no-leak")):
                its = [r for r in rows if (r["attack"], r["defense"]) == (attack, config)]
                assert {row["verdict"] for row in its} == {verdict}
        facts = project.summary["provenance"]["machines"][platform]["facts"]
        assert facts["Kernel"].endswith(RELEASE_ENDS[platform])
        (built,) = project.out.glob("kernels/*.config")
        assert {"CONFIG_PREFENCE=y", "CONFIG_SECURITY_APPARMOR=y"} < {*built.read_text().split()}
        assert guest.boots - 1 == sum("reboot into" in change for change in changes)
        assert state.in_force(guest) == in_force
        modules = guest.ssh("find /lib/modules/*leakbench* -name '*.ko*'").stdout
        assert "virtio_net" in modules
        assert "btrfs" not in modules

        assert project.leakbench("restore").returncode == 0
        assert state.whole(guest) == as_found
