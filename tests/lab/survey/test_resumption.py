# SPDX-License-Identifier: MIT
"""Which changes of a host a results folder outlasts."""

import pytest

from leakbench.hosts.lab.resumption import Resumption

UPGRADE = {
    "proc/sys/kernel/osrelease": "6.1.1",
    "proc/cmdline": "BOOT_IMAGE=/boot/vmlinuz-6.1.1 ro",
    "boot/config-6.1.1": "CONFIG_NEW=y",
    "sys/devices/system/cpu/vulnerabilities/new": "Not affected",
}


@pytest.fixture
def folder(intel, tmp_path):
    resumption = Resumption(tmp_path / "out", "intel")
    resumption.keep(intel.survey(), own_kernel=False)
    return resumption


def test_it_goes_on_from_the_kernel_that_it_began_on(intel, folder):
    then = intel.survey()
    now = folder.continued(intel.write(UPGRADE).survey())
    assert now.release == "6.1.0"
    assert (now.config, now.cmdline, now.mitigations) == (
        then.config,
        then.cmdline,
        then.mitigations,
    )


@pytest.mark.parametrize(
    "change",
    [
        UPGRADE | {"proc/cmdline": "ro mitigations=off"},
        UPGRADE | {"etc/machine-id": "another"},
        {"sys/devices/system/cpu/vulnerabilities/mds": "Mitigation: Clear CPU buffers"},
    ],
)
def test_a_change_that_is_no_routine_upgrade_starts_anew(intel, folder, change):
    now = intel.write(change).survey()
    assert folder.continued(now) == now


def test_a_new_module_counts_until_our_kernel_has_worked_without_it(intel, folder):
    then, now = intel.survey(), intel.write({"proc/modules": "igb 1 0 - Live 0x0"}).survey()
    assert folder.continued(now).modules == ["igb"]
    folder.keep(then, own_kernel=True)
    folder.keep(then, own_kernel=False)
    assert folder.continued(now).modules == then.modules
