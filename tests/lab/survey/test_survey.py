# SPDX-License-Identifier: MIT
import gzip

import pytest

from leakbench.errors import LeakbenchError
from leakbench.hosts.base import Completed
from leakbench.hosts.lab import checks, survey
from leakbench.hosts.lab.hostfile import HostFile

TREE = "sys/firmware/devicetree/base"


def test_an_intel_host_is_read_and_left_alone(intel, tmp_path):
    before = intel.contents()
    found = intel.survey()
    assert intel.contents() == before
    assert (found.arch, found.machine_id, found.boot_id) == ("x86_64", "1d", "b007")
    assert (found.release, found.config) == ("6.1.0", "CONFIG_SMP=y\n")
    assert (found.loader, found.loader_folder) == ("grub", "/boot/grub")
    assert (found.initramfs_tool, found.uses_initramfs) == ("mkinitramfs", True)
    assert found.modules == ["e1000e", "msr"]
    assert found.topology.cores == [[0, 4], [1, 5], [2, 6], [3, 7]]
    assert set(found.free_megabytes) == {"/var/lib", "/boot", "/lib/modules"}
    assert not found.virtual and not found.secure_boot
    found.save(tmp_path / "survey.json")
    assert survey.Survey.load(tmp_path / "survey.json") == found


def test_a_host_with_no_files_at_all(tree):
    found = tree.survey()
    assert (found.loader, found.config, found.topology.online) == (None, "", [])


def test_the_running_kernels_own_config_wins_unless_it_is_damaged(intel):
    intel.write({"proc/config.gz": gzip.compress(b"CONFIG_RUNNING=y\n")})
    assert intel.survey().config == "CONFIG_RUNNING=y\n"
    intel.write({"proc/config.gz": "?", "boot/config-6.1.0": None})
    intel.write({"lib/modules/6.1.0/config": "CONFIG_BESIDE_MODULES=y"})
    assert intel.survey().config == "CONFIG_BESIDE_MODULES=y\n"


def test_tool_paths_reach_the_shell_as_text(intel):
    intel.write({"opt/it's $(touch x) here/run": ""})
    tools = {"spec": "/opt/it's $(touch x) here", "mastik": "/opt/*"}
    assert intel.survey(tools).tools_found == ["spec"]
    assert not (intel.root / "x").exists()


def test_the_loader_in_use_is_not_the_one_left_behind(systemd_boot):
    found = systemd_boot.survey()
    assert (found.loader, found.loader_folder, found.grub) == ("systemd-boot", "/efi", None)
    systemd_boot.write({"usr/bin/bootctl": "#!/bin/sh\necho /boot"})
    assert systemd_boot.survey().loader_folder == "/boot"


def test_a_pi_uses_tryboot_unless_another_loader_follows_its_firmware(pi):
    found = pi.survey()
    assert (found.loader, found.loader_folder) == ("tryboot", "/boot/firmware")
    assert not found.uses_initramfs
    assert pi.write({f"{TREE}/chosen/linux,initrd-start": b"1234"}).survey().uses_initramfs
    assert pi.write({f"{TREE}/chosen/u-boot,version": b"2025.01\0"}).survey().loader is None


def test_an_arm_guest_is_virtual_without_a_cpu_flag(pi):
    assert pi.write({f"{TREE}/compatible": b"linux,dummy-virt\0"}).survey().virtual


@pytest.mark.parametrize(
    ("done", "message"),
    [
        (Completed(0, b"==> proc/cmdline <==\nro\n", b""), "cut short"),
        (Completed(1, b"", b"sudo: a password is required\n"), "a password is required"),
    ],
)
def test_a_failed_survey_is_no_survey(done, message):
    with pytest.raises(LeakbenchError, match=message):
        survey.take(lambda script: done)


def cat(found):
    return next(c.found for c in checks.findings(found, HostFile(ssh="h")) if c.what == "CAT")


@pytest.mark.parametrize(("name", "revision"), [("fedora", None), ("vendor-kernel", 0xA03111)])
def test_sample_pis(tree, samples, name, revision):
    tree.write({"proc/cpuinfo": (samples / f"cpuinfo-rpi4-{name}.txt").read_bytes()})
    found = tree.survey()
    assert (found.cpu_name, found.cpu_model) == ("Cortex-A72", 0xD08)
    assert found.board_revision == revision


def test_sample_laptop(tree, unpack):
    (tree.root,) = unpack("sysfs-intel-i7-1165G7.tar.gz").iterdir()
    tree.command("uname", "x86_64")
    found = tree.survey()
    assert (len(found.topology.online), found.topology.threads_per_core) == (8, 2)
    assert (found.topology.llc_level, found.topology.llc_kib) == (3, 12 * 1024)
    assert cat(found) == "none for L3, only for L2"


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("full", "L3: 20-bit mask, 16 classes, 4 domains"),
        ("nol3", "none for L3"),
        ("l2", "none for L3, only for L2"),
        ("nomb.cdp", "L3CODE and L3DATA: 20-bit mask, 8 classes, 4 domains"),
    ],
)
def test_sample_resctrl(tree, unpack, name, answer):
    tree.command("uname", "x86_64")
    (tree.root / "sys/fs").mkdir(parents=True)
    (unpack("resctrl-trees.tar.gz") / f"resctrl.{name}").rename(tree.root / "sys/fs/resctrl")
    assert cat(tree.survey()) == answer
