# SPDX-License-Identifier: MIT
"""Whole runs on a stand-in host over SSH, with each fault injected for real."""

import json
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from guest import LabGuest
from leakbench import paths
from leakbench.build import programs
from leakbench.build.arch import ARCHES
from leakbench.errors import LeakbenchError
from leakbench.hosts import lab
from leakbench.lab import homecoming, hostfile, hygiene
from leakbench.lab.inventory import Inventory

pytestmark = [pytest.mark.full, pytest.mark.twin]
STATE = """find /boot /lib/modules /var/lib -xdev | sort; find /boot/efi | sort
cat /boot/grub/grub.cfg /boot/grub/custom.cfg /sys/firmware/efi/efivars/LoaderEntry[DO]* | md5sum
grub-editenv list | grep '=.'; uname -r; cat /proc/cmdline"""
SETTING = "/proc/sys/vm/swappiness"
ONCE = ("--platform=intel", "--repetitions=1")
# A release names every shared series, as far as it has room.
RELEASE_ENDS = {
    "intel": "-leakbench-catalyst-flush-naive-flushblocker-prefen",
    "arm-rpi4": "-leakbench-flush-naive-prefence",
}


def describe(folder, guest, name="intel", **fields):
    host = {"ssh": "lab", "ssh_config": str(guest.ssh_config), "dedicated": True}
    host |= {"twin": guest.machine.name, **fields}
    (folder / "hosts").mkdir(exist_ok=True)
    (folder / "hosts" / f"{name}.yaml").write_text(json.dumps(host))
    return folder / "hosts" / f"{name}.yaml"


def throwaway_key(folder):
    key, certificate = str(folder / "key.pem"), str(folder / "certificate.pem")
    line = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    line += ["-subj", "/CN=leakbench-test-key", "-keyout", key, "-out", certificate]
    subprocess.run(line, check=True, capture_output=True)
    return {"key": key, "certificate": certificate}


def results(project):
    """Each finished test, with the time at which it was stored."""
    files = project.out.glob("runs/*/result.json")
    return {f: f.stat().st_mtime_ns for f in files if not json.loads(f.read_text())["error"]}


def once(guest, condition):
    deadline = time.monotonic() + 900
    while guest.ssh(condition).returncode:
        assert time.monotonic() < deadline
        time.sleep(0.5)


@pytest.mark.parametrize(
    ("platform", "machine"), [("intel", "comet-lake"), ("arm-rpi4", "cortex-a72")]
)
def test_prefence_is_installed_booted_measured_and_removed(project, monkeypatch, platform, machine):
    monkeypatch.setenv("LEAKBENCH_HOSTS", str(project.folder / "hosts"))
    with LabGuest(machine, project.folder / "guest") as guest:
        # Only the arm64 image is an EFI program, which is what can be signed.
        signing = throwaway_key(project.folder) if platform == "arm-rpi4" else {}
        describe(project.folder, guest, platform, kernel=signing)
        as_found = guest.ssh(STATE).stdout
        assert project.leakbench("doctor", "--platform", platform).returncode == 0
        chosen = ("--platform", platform, "--attack=shin", "--defense=prefence")
        changes = json.loads(project.run(*chosen, "--dry-run", "--json").stdout)["changes"]
        assert guest.ssh(STATE).stdout == as_found

        config = [f"out={project.out}", "attacks=shin", "defenses=prefence"]
        line = [sys.executable, "-m", "snakemake", "--profile", platform, "--config", *config]
        subprocess.run(line, cwd=paths.shipped(), check=True)
        rows = [row for row in project.summary["leakage"] if row["trials"]]
        assert len(rows) == 6
        assert {(row["defense"], row["verdict"], row["evidence"]) for row in rows} == {
            ("none", "leak", "modelled"),
            ("prefence", "no-leak", "modelled"),
        }
        facts = project.summary["provenance"]["machines"][platform]["facts"]
        assert facts["Kernel"].endswith(RELEASE_ENDS[platform])
        (built,) = project.out.glob("kernels/*.config")
        assert "CONFIG_PREFENCE=y" in built.read_text().splitlines()
        assert guest.boots - 1 == sum("reboot into" in change for change in changes) == 3
        assert "leakbench" not in guest.ssh("uname -r; cat /proc/cmdline").stdout
        modules = guest.ssh("find /lib/modules/*leakbench* -name '*.ko*'").stdout
        assert "dummy" in modules
        assert "nlmon" not in modules
        signed = guest.ssh("grep -rl leakbench-test-key /boot --include=image").stdout
        assert bool(signed) == bool(signing)

        assert project.leakbench("restore").returncode == 0
        assert guest.ssh(STATE).stdout == as_found


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with LabGuest("comet-lake", tmp_path_factory.mktemp("guest"), model=False) as guest:
        yield guest


@pytest.fixture
def guest(running, project):
    running.wait()
    describe(project.folder, running)
    yield running
    describe(project.folder, running)
    assert project.leakbench("restore").returncode == 0


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"ssh": "lab-tester"}, "gives no root"), ({"dedicated": False}, "add `dedicated: true`")],
)
def test_without_root_or_consent_nothing_changes(project, guest, fields, cause):
    describe(project.folder, guest, **fields)
    as_found = guest.ssh(STATE).stdout
    done = project.run(*ONCE)
    assert done.returncode == 2
    assert cause in done.stderr
    assert guest.ssh(STATE).stdout == as_found


def test_sudo_and_a_tool_in_an_awkward_place(project, guest):
    tool = """/opt/it's a "tool" $HOME;`id`"""
    guest.ssh(f"mkdir -p {shlex.quote(tool)}; echo 42 > {shlex.quote(tool)}/figure")
    describe(project.folder, guest, ssh="lab-sudo", tools={"mine": tool})
    project.workload("w", 'echo metric a $(cat "$TOOL/figure") s', tool="mine")
    boots = guest.boots
    assert project.run(*ONCE, "--workload=w").returncode == 0
    assert project.summary["overhead"][0]["baseline_mean"] == 42
    assert guest.boots == boots


@pytest.mark.parametrize(
    ("parameter", "on_console"),
    [("init=/missing", "Kernel panic"), ("init=/bin/sh", "Initiating system reboot")],
    ids=["panics", "never gets a network"],
)
def test_after_a_kernel_that_fails_the_host_is_back_on_its_own(
    project, guest, parameter, on_console
):
    describe(project.folder, guest, boot_timeout=60)
    default = guest.ssh("uname -r; cat /proc/cmdline").stdout
    project.workload("w", "echo metric a 1 s")
    project.defense("fatal", boot=[parameter, "ignore_loglevel"])
    assert project.run(*ONCE, "--workload=w", "--defense=fatal").returncode == 1
    (failure,) = project.summary["failures"]
    assert "did not come up on intel, which is back on" in failure["reason"]
    assert on_console in guest.console.read_text(errors="replace")
    assert len(results(project)) == 2
    assert guest.ssh("uname -r; cat /proc/cmdline").stdout == default


def test_a_dropped_connection_costs_no_sample(project, guest):
    guest.ssh("rm -f /run/began /run/go")
    script = "echo >> /host/run/began; until [ -e /host/run/go ]; do sleep 1; done"
    project.workload("w", f"{script}; echo metric a 1 s")
    process = project.start("run", "--out", project.out, *ONCE, "--workload=w")
    once(guest, "test -e /run/began")
    guest.cut_link(8)
    guest.wait()
    guest.ssh("touch /run/go")
    process.communicate()
    assert process.returncode == 0
    assert guest.ssh("wc -l < /run/began").stdout == f"{len(results(project))}\n" == "2\n"


def test_the_run_after_a_killed_one_restores_and_the_lock_holds(project, guest):
    original = guest.ssh(f"rm -f /run/go; cat {SETTING}").stdout
    commands = {"save": f"cat {SETTING}", "apply": f"echo 7 > {SETTING}"}
    commands |= {"verify": f"grep -x 7 {SETTING}", "restore": f"echo $SAVED > {SETTING}"}
    project.defense("d", settings=[{"name": "swappiness", **commands}])
    waits = f"while grep -qx 7 {SETTING} && [ ! -e /host/run/go ]; do sleep 1; done"
    project.workload("w", f"{waits}; echo metric a $(cat {SETTING}) s")
    arguments = (*ONCE, "--workload=w", "--defense=d")
    process = project.start("run", "--out", project.out, *arguments)
    once(guest, f"grep -qx 7 {SETTING}")
    refused = project.leakbench("restore")
    assert refused.returncode == 1
    assert "intel is in use by" in refused.stderr

    process.send_signal(signal.SIGKILL)
    process.communicate()
    finished = results(project)
    assert guest.ssh(f"touch /run/go; cat {SETTING}").stdout == "7\n"
    assert project.run(*arguments).returncode == 0
    assert guest.ssh(f"cat {SETTING}").stdout == original
    assert finished.items() <= results(project).items()
    means = {row["defense"]: row["defense_mean"] for row in project.summary["overhead"]}
    assert means == {"none": int(original), "d": 7}


def test_a_full_disk_loses_nothing_and_the_run_resumes(project, guest):
    # Whichever test comes first fills the disk, and succeeds.
    script = """[ -e /host/run/filled ] || for size in 67108864 1048576 4096; do
        : > /host/run/filled; touch /host/fill
        while fallocate -o $(stat -c %s /host/fill) -l $size /host/fill; do :; done
    done
    echo metric a 1 s"""
    project.workload("w", script)
    done = project.run(*ONCE, "--workload=w")
    assert done.returncode == 1
    assert "a disk is full" in project.summary["failures"][0]["reason"]
    finished = results(project)
    assert len(finished) == 1

    guest.ssh("rm /fill")
    assert project.run(*ONCE, "--workload=w").returncode == 0
    assert finished.items() < results(project).items()


def test_a_throttled_run_is_void_and_repeated(project, guest, monkeypatch):
    monkeypatch.setattr(lab, "COOLING_SECONDS", 0)
    inventory = Inventory(hostfile.read(describe(project.folder, guest)))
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
    homecoming.hand_back(inventory)
