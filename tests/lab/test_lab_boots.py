# SPDX-License-Identifier: MIT
"""Trial boots that go wrong under GRUB, each fault injected for real."""

import json
import os
import signal

import pytest

from guest import DEBIAN_12, LabGuest, state, user
from guest.user import ONCE

pytestmark = [pytest.mark.full, pytest.mark.lab, pytest.mark.twin]
TRIAL = (*ONCE, "--workload=w", "--defense=d")


def test_a_refused_reboot_is_reported_and_the_power_stays_on(project, guest):
    user.describe(project, guest, power_cycle=guest.power_cycle_command)
    boots = guest.boots
    guest.ssh("systemctl mask --runtime reboot.target")
    done = project.leakbench("doctor", "--platform=intel", "--rehearse")
    guest.ssh("systemctl unmask --runtime reboot.target")
    assert done.returncode == 1
    assert "ok       Rehearsal: mkinitramfs made an initramfs" in done.stdout
    assert "PROBLEM  Rehearsal: intel would not reboot" in done.stdout
    assert guest.boots == boots
    assert state.in_force(guest) == guest.as_found


def test_a_panic_and_then_a_full_boot_partition_lose_nothing(project, guest):
    project.defense("d", boot=["mine.on"])
    user.gated_workload(project, guest, then="echo c > /proc/sysrq-trigger")
    process = project.start("run", "--out", project.out, *TRIAL)
    user.at_gate(guest, process)
    assert guest.ssh("sysctl -n kernel.hardlockup_panic").stdout == "1\n"
    finished = user.results(project)
    # Our kernel's room is taken too, so the next boot cannot be prepared.
    guest.ssh("rm -r /boot/leakbench; cat /dev/zero > /boot/fill; sync")
    user.open_gate(guest)
    process.communicate()
    guest.ssh("rm /boot/fill")
    assert process.returncode == 1
    assert "Kernel panic" in guest.console.read_text(errors="replace")
    reasons = " ".join(failure["reason"] for failure in project.summary["failures"])
    assert "its kernel may have panicked" in reasons
    assert "copying the kernel to /boot on intel failed: a disk is full" in reasons
    assert state.in_force(guest) == guest.as_found
    assert finished == user.results(project) != {}


def test_a_kernel_upgrade_between_two_halves_of_a_run(project):
    def first_half(folder, *config):
        project.out = project.folder / folder
        user.gated_workload(project, guest)
        process = user.snakemake(project, f"out={folder}", "workloads=w", "repetitions=1", *config)
        user.at_gate(guest, process)
        os.killpg(process.pid, signal.SIGINT)
        assert user.ended(process)[0] == 130
        assert state.in_force(guest) == as_found
        return user.results(project)

    def second_half(folder, finished, *arguments):
        project.out = project.folder / folder
        done = project.run(*ONCE, "--workload=w", *arguments)
        assert done.returncode == 0
        assert f"upgraded to {new}, but these results began on {old}" in done.stderr
        assert finished
        assert finished.items() < user.results(project).items()
        assert state.in_force(guest) == upgraded
        return {json.loads(file.read_text())["facts"]["Kernel"] for file in user.results(project)}

    project.defense("d", boot=["mine.on"])
    with LabGuest(DEBIAN_12, project.folder / "guest", model=False) as guest:
        user.describe(project, guest)
        as_found, old = state.in_force(guest), guest.ssh("uname -r").stdout.strip()
        on_ours, on_its_own = first_half("ours", "defenses=d"), first_half("its-own")
        assert guest.ssh("dpkg -i /srv/linux-image-*.deb", timeout=1800).returncode == 0
        guest.reboot()
        assert guest.ssh("modprobe dummy").returncode == 0
        upgraded, new = state.in_force(guest), guest.ssh("uname -r").stdout.strip()
        assert new != old

        assert len(second_half("ours", on_ours, "--defense=d")) == 1
        assert len([*project.out.glob("kernels/*.config")]) == 1
        assert second_half("its-own", on_its_own) == {old}
