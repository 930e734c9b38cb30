# SPDX-License-Identifier: MIT
"""Runs on a stock install's own kernel, and hosts that are refused."""

import shlex
from dataclasses import replace

import pytest

from guest import state, user
from guest.user import GATE, ONCE
from leakbench.build import programs
from leakbench.build.arch import ARCHES
from leakbench.errors import LeakbenchError
from leakbench.hosts.lab import host as lab
from leakbench.hosts.lab import hostfile, hygiene, restore
from leakbench.hosts.lab.inventory import Inventory

pytestmark = [pytest.mark.full, pytest.mark.lab, pytest.mark.twin]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"ssh": "lab-tester"}, "gives no root"), ({"dedicated": False}, "add `dedicated: true`")],
)
def test_without_root_or_consent_nothing_changes(project, guest, fields, cause):
    user.describe(project, guest, **fields)
    as_found = state.whole(guest)
    done = project.run(*ONCE)
    assert done.returncode == 2
    assert cause in done.stderr
    assert state.whole(guest) == as_found


@pytest.mark.parametrize(
    ("spoil", "mend", "cause"),
    [
        ("cat /dev/zero > /boot/fill", "rm /boot/fill", "0 MB in /boot. Make"),
        ("mount -o remount,ro /boot", "mount -o remount,rw /boot", "remount,rw /boot"),
        (
            "systemd-run -u backup systemd-inhibit --who=Backup sleep 1h\n"
            "until systemd-inhibit --list | grep Backup; do sleep 1; done",
            "systemctl stop backup",
            "blocked by Backup",
        ),
    ],
    ids=["full", "read-only", "inhibited"],
)
def test_a_host_that_cannot_take_a_trial_kernel_is_told_first(project, guest, spoil, mend, cause):
    guest.ssh(spoil)
    done = project.run(*ONCE, "--attack=shin", "--defense=prefence")
    guest.ssh(mend)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not project.out.exists()
    assert not guest.ssh("ls -d /var/lib/leakbench /run/leakbench*").stdout


def test_sudo_and_a_tool_in_an_awkward_place(project, guest):
    tool = """/var/tmp/it's a "tool" $HOME;`id`"""
    guest.ssh(f"mkdir -p {shlex.quote(tool)}; echo 42 > {shlex.quote(tool)}/figure")
    user.describe(project, guest, ssh="lab-sudo", tools={"mine": tool})
    project.workload("w", 'echo metric a $(cat "$TOOL/figure") s', tool="mine")
    boots = guest.boots
    assert project.run(*ONCE, "--workload=w").returncode == 0
    assert project.summary["overhead"][0]["baseline_mean"] == 42
    assert guest.boots == boots


def test_the_hosts_own_job_ends_before_anything_is_measured(project, guest):
    # It lasts until well after the run has taken the host.
    job = f"until [ -e /run/leakbench.lease ]; do sleep 1; done; sleep 40; echo 1 > {GATE}/done"
    guest.ssh(f"rm -rf {GATE}; mkdir {GATE}")
    guest.ssh(f"systemd-run --no-block -p Type=oneshot sh -c {shlex.quote(job)}")
    project.workload("w", f"read done < /host{GATE}/done; echo metric a $done s")
    assert project.run(*ONCE, "--workload=w").returncode == 0
    assert project.summary["overhead"][0]["baseline_mean"] == 1


def test_a_full_disk_loses_nothing_and_the_run_resumes(project, guest):
    # Whichever test comes first fills the disk, and succeeds.
    script = """[ -e /host/run/filled ] || for size in 67108864 1048576 4096; do
        : > /host/run/filled; touch /host/fill
        while fallocate -o $(stat -c %s /host/fill) -l $size /host/fill; do :; done
    done
    echo metric a 1 s"""
    project.workload("w", script)
    done = project.run(*ONCE, "--workload=w")
    guest.ssh("rm /fill")
    assert done.returncode == 1
    assert "a disk is full" in project.summary["failures"][0]["reason"]
    finished = user.results(project)
    assert len(finished) == 1

    assert project.run(*ONCE, "--workload=w").returncode == 0
    assert finished.items() < user.results(project).items()


def test_a_throttled_run_is_void_and_repeated(project, guest, monkeypatch):
    monkeypatch.setattr(lab, "COOLING_SECONDS", 0)
    inventory = Inventory(hostfile.read(user.describe(project, guest)))
    quiet = hygiene.plan(inventory.survey, None, need_cpus=1, need_sibling=False)
    guest.ssh("echo 0 > /run/count")
    quiet = replace(quiet, throttle="echo core_throttle_count $(cat /host/run/count)")
    heats = "echo $(($(cat /host/run/count) + 1)) > /host/run/count"
    heats_twice = f"grep -x 2 /host/run/count || {heats}"
    with lab.LabHost(inventory, None, quiet) as host:
        host.install([programs.base(ARCHES["x86_64"]).ensure()])
        assert host.run(heats_twice, timeout=60, measure=True).stdout == b"2\n"
        with pytest.raises(LeakbenchError, match="void 4 times"):
            host.run(heats, timeout=60, measure=True)
    restore.hand_back(inventory)
