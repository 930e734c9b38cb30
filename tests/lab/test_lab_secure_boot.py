# SPDX-License-Identifier: MIT
"""Trial boots under Secure Boot and systemd-boot, while systemd feeds a watchdog."""

import subprocess
import time

import pytest

from guest import DEBIAN_13, state, user
from guest.user import ONCE

pytestmark = [pytest.mark.full, pytest.mark.lab, pytest.mark.twin]
STOCK = DEBIAN_13
WATCHDOGS = "cd /sys/class/watchdog; for d in *; do echo $(cat $d/identity $d/state); done"


def test_a_key_that_is_not_enrolled_is_refused_before_any_build(project, guest):
    files = {part: str(project.folder / f"{part}.pem") for part in ("key", "certificate")}
    line = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=another"]
    subprocess.run([*line, "-keyout", files["key"], "-out", files["certificate"]], check=True)
    user.describe(project, guest, kernel=files)
    done = project.run(*ONCE, "--attack=shin", "--defense=prefence")
    assert done.returncode == 2
    assert "certificate.pem is not enrolled. Enrol it" in done.stderr


def test_doctor_rehearses_a_trial_boot_and_the_fall_back(project, guest):
    boots = guest.boots
    done = project.leakbench("doctor", "--platform=intel", "--rehearse")
    assert done.returncode == 0
    assert "ok       Rehearsal: dracut made an initramfs" in done.stdout
    assert "ok       Rehearsal: the next reset brought the default kernel back" in done.stdout
    # The third takes our entry off systemd-boot's list.
    assert guest.boots == boots + 3
    assert state.in_force(guest) == guest.as_found


def test_a_trial_kernel_without_a_network_is_reset_and_a_reachable_one_is_watched(project, guest):
    assert guest.ssh(WATCHDOGS).stdout == "iTCO_wdt active\n"
    user.describe(project, guest, boot_timeout=180)
    user.gated_workload(project, guest)
    project.defense("offline", boot=["systemd.mask=systemd-networkd.service", "ignore_loglevel"])
    process = project.start("run", "--out", project.out, *ONCE, "--workload=w", "--defense=offline")
    user.at_gate(guest, process)
    for _ in range(90):
        if "iTCO_wdt active" in (watchdogs := guest.ssh(WATCHDOGS).stdout):
            break
        time.sleep(2)
    user.open_gate(guest)
    process.communicate()
    assert watchdogs == "Software Watchdog inactive\niTCO_wdt active\n"
    assert process.returncode == 1
    (failure,) = project.summary["failures"]
    assert "did not come up on intel, which is back on" in failure["reason"]
    assert "softdog: Initiating system reboot" in guest.console.read_text(errors="replace")
    assert len(user.results(project)) == 2
    assert state.in_force(guest) == guest.as_found
