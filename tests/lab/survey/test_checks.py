# SPDX-License-Identifier: MIT
import struct

import pytest

from leakbench.errors import BadInput
from leakbench.hosts.lab import checks
from leakbench.hosts.lab.hostfile import HostFile

CPU = "sys/devices/system/cpu"
TREE = "sys/firmware/devicetree/base"
XEON = "vendor_id : GenuineIntel\ncpu family : 6\nmodel : {}\nflags : {}"
SECURE_BOOT = {
    "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c": b"\6\0\0\0\1"
}
LUKS = {"sys/block/dm-0/dm/name": "vault", "sys/block/dm-0/dm/uuid": "CRYPT-LUKS2-1-vault"}
WIFI = {
    "sys/class/net/wlan0/operstate": "up",
    "sys/class/net/wlan0/uevent": "DEVTYPE=wlan",
    "sys/class/net/wlan0/device/uevent": "DRIVER=iwlwifi",
    "proc/net/route": "Iface\tDestination\nwlan0\t00000000",
}
CLOSED = {"proc/acpi/button/lid/LID0/state": "state:      closed"}
DISCHARGING = "POWER_SUPPLY_TYPE=Battery\nPOWER_SUPPLY_STATUS=Discharging"
MSR_EL3_X0, MSR_EL2_X0, MSR_EL2_XZR = 0xD51E1020, 0xD51C1020, 0xD51C103F


def host(platform="intel", **fields):
    return HostFile(ssh="spare", platform=platform, **fields)


def problems(tree, hostfile=None):
    hostfile = hostfile or host()
    found = checks.findings(tree.survey(hostfile.tools), hostfile)
    assert all(check.fix for check in found if check.blocks)
    return [(check.what, check.blocks) for check in found if check.fix]


def boot_on(source, kind="ext4"):
    return {"proc/mounts": f"/dev/sda2 / ext4 rw 0 0\n{source} /boot {kind} rw 0 0"}


def pi_host(folder, *code):
    (folder / "arch/arm/boot/dts/overlays").mkdir(parents=True, exist_ok=True)
    (folder / "stub.bin").write_bytes(struct.pack(f"<{len(code)}I", *code) + b"\0")
    return host("arm-rpi4", kernel={"source": folder}, armstub=folder / "stub.bin")


def test_a_sound_host(intel):
    assert problems(intel) == []
    assert set(checks.lacking(intel.survey(), host())) == {"kvm"}
    with_vmx = intel.survey().model_copy(update={"cpu_flags": [*intel.survey().cpu_flags, "vmx"]})
    assert "modprobe kvm_intel" in checks.lacking(with_vmx, host())["kvm"]
    assert checks.lacking(with_vmx.model_copy(update={"modules": ["kvm_intel"]}), host()) == {}
    lines = list(map(str, checks.findings(intel.survey(), host())))
    assert "ok       Mitigations: in force for meltdown; vulnerable to mds" in lines


@pytest.mark.parametrize(
    ("files", "what", "blocks"),
    [
        (SECURE_BOOT, "Secure Boot", "reboot"),
        (boot_on("/dev/mapper/vg-boot"), "Boot loader", "reboot"),
        (boot_on("/dev/md0"), "Boot loader", "reboot"),
        (boot_on("/dev/sda1", "btrfs"), "Boot loader", "reboot"),
        (boot_on("bpool/BOOT", "zfs"), "Boot loader", "reboot"),
        ({"boot/grub/grub.cfg": "source $prefix/custom.cfg"}, "Boot loader", "reboot"),
        ({"usr/bin/grub-probe": None}, "Boot loader", "reboot"),
        ({"proc/cmdline": "ro"}, "Boot loader", "reboot"),
        ({"boot/config-6.1.0": None}, "Kernel config", "reboot"),
        ({"usr/bin/mkinitramfs": None}, "Initramfs", "reboot"),
        ({"usr/bin/flock": None}, "Basic tools", "all"),
        ({"sys/class/watchdog": None}, "Watchdog", None),
        ({"sys/kernel/security/lockdown": "none [integrity]"}, "MSR access", None),
        ({"sys/module/msr/parameters/allow_writes": "off"}, "MSR access", None),
        ({"lib/modules/6.1.0/kernel": None}, "MSR access", None),
        ({"proc/cpuinfo": XEON.format(0xAD, "constant_tsc cat_l3")}, "Prefetch control", None),
        ({"proc/cpuinfo": XEON.format(0x55, "constant_tsc")}, "CAT", None),
        ({"proc/cpuinfo": XEON.format(0x4F, "cat_l3")}, "Timers", None),
        ({"proc/cmdline": "BOOT_IMAGE=/vmlinuz mitigations=off"}, "Mitigations", None),
        ({"proc/612/comm": "irqbalance"}, "Interrupts", None),
        ({f"{CPU}/cpufreq": None}, "Frequency", None),
        ({f"{CPU}/cpu0/thermal_throttle": None}, "Throttling", None),
        (LUKS, "Disk passphrase", "reboot"),
        (LUKS | {"etc/crypttab": "vault UUID=1 none luks"}, "Disk passphrase", "reboot"),
        (WIFI | {"sys/class/net/eth0/operstate": "down"}, "Wi-Fi", "reboot"),
        (WIFI, "Wi-Fi", None),
        ({"sys/class/net/eth0/device/driver/module/taint": "OE"}, "DKMS drivers", "reboot"),
        ({"proc/modules": "nvidia 1 0 - Live 0x0 (POE)"}, "DKMS drivers", None),
        (CLOSED, "Lid", "reboot"),
        ({"proc/acpi/button/lid/LID0/state": "state:      open"}, "Lid", None),
        ({"sys/class/power_supply/BAT0/uevent": DISCHARGING}, "Battery", "reboot"),
    ],
)
def test_each_fault_is_the_only_finding(intel, files, what, blocks):
    assert problems(intel.write(files)) == [(what, blocks)]


@pytest.mark.parametrize(
    "files",
    [
        {"proc/mounts": "/dev/mapper/vg-root / ext4 rw 0 0\n/dev/sda1 /boot ext4 rw 0 0"},
        {"proc/mounts": "/dev/root / ext4 rw 0 0", "usr/bin/mkinitramfs": None},
        LUKS | {"etc/crypttab": "vault UUID=1 /etc/keys/vault luks"},
        LUKS | {"etc/crypttab": "vault UUID=1 none tpm2-device=auto"},
        CLOSED | {"etc/systemd/logind.conf.d/lab.conf": "[Login]\nHandleLidSwitch=ignore"},
        {"sys/class/power_supply/mouse/uevent": f"{DISCHARGING}\nPOWER_SUPPLY_SCOPE=Device"},
    ],
)
def test_what_only_looks_like_a_fault(intel, files):
    assert problems(intel.write(files)) == []


def test_a_comment_does_not_source_custom_cfg(intel):
    config = intel.root / "boot/grub/grub.cfg"
    config.write_text(config.read_text().replace("source", "# source"))
    assert problems(intel) == [("Boot loader", "reboot")]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"cpus": [9]}, ("Topology", "all")),
        ({"platform": "arm-rpi4"}, ("CPU", "all")),
        ({"tools": {"spec": "/opt/spec"}}, ("Tool spec", None)),
    ],
)
def test_a_host_file_that_does_not_fit(intel, fields, expected):
    assert problems(intel, host(**fields)) == [expected]


def test_accepting_secure_boot_does_not_stand_in_for_a_key(intel):
    intel.write(CLOSED | SECURE_BOOT)
    found = problems(intel, host(accept=["lid", "Secure Boot", "Initramfs"]))
    assert found == [("Secure Boot", "reboot"), ("accept", None)]


def test_free_space(systemd_boot):
    systemd_boot.command("stat", "var/lib 1 4096\nboot 1 4096\nefi 1 4096\nlib/modules 99999 4096")
    found = [c for c in checks.findings(systemd_boot.survey(), host()) if c.fix]
    assert [(c.found, c.blocks) for c in found] == [
        ("0 MB in /var/lib", "all"),
        ("0 MB in /efi", "reboot"),
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"usr/bin/bootctl": None},
        {"efi": None},
        {"proc/mounts": "a /efi vfat rw 0 0\nb /sys/firmware/efi/efivars efivarfs ro 0 0"},
        {"proc/mounts": "a /efi vfat rw 0 0", "sys/firmware/efi/efivars": None},
    ],
)
def test_systemd_boot(systemd_boot, files):
    assert problems(systemd_boot) == []
    assert problems(systemd_boot.write(files)) == [("Boot loader", "reboot")]
    assert systemd_boot.survey().loader == "systemd-boot"


def test_a_pi_needs_its_own_tree_and_gets_our_stub(pi, tmp_path):
    for mainline in (host("arm-rpi4"), host("arm-rpi4", kernel={"source": tmp_path})):
        assert problems(pi, mainline) == [("Kernel source", "reboot")]
        assert "prefetch-control" not in checks.lacking(pi.survey(), mainline)
    ready = pi_host(tmp_path, MSR_EL3_X0, MSR_EL2_X0)
    assert problems(pi, ready) == []
    assert set(checks.lacking(pi.survey(), ready)) == {"smt", "l1d-flush", "cat", "kvm"}


@pytest.mark.parametrize("code", [[MSR_EL3_X0], [MSR_EL3_X0, MSR_EL2_XZR], [MSR_EL2_X0], []])
def test_a_stub_that_would_hang_the_pi(pi, tmp_path, code):
    hostfile = pi_host(tmp_path, *code)
    assert ("Boot stub", "reboot") in problems(pi, hostfile)
    assert "boot stub" in checks.lacking(pi.survey(), hostfile)["prefetch-control"]


def test_tryboot_needs_the_vendors_kernel_and_on_early_boards_the_eeprom(pi, tmp_path):
    hostfile = pi_host(tmp_path, MSR_EL3_X0, MSR_EL2_X0)
    pi.write({f"{TREE}/system/linux,revision": bytes.fromhex("00a03111")})
    assert problems(pi, hostfile) == [("Boot loader", None)]
    pi.write({"sys/devices/platform": None, "proc/sys/kernel/osrelease": "6.12.0-arm64"})
    assert ("Boot loader", "reboot") in problems(pi, hostfile)


def test_a_guest_has_prefetch_control_only_if_it_is_a_twin(intel):
    intel.write({"proc/cpuinfo": XEON.format(0x8E, "hypervisor constant_tsc cat_l3")})
    assert ("Virtualisation", None) in problems(intel)
    assert "prefetch-control" in checks.lacking(intel.survey(), host())
    lacks = checks.lacking(intel.survey(), host(twin="comet-lake"))
    assert "dram" in lacks and not {"prefetch-control", "smt", "l1d-flush"} & set(lacks)
    with pytest.raises(BadInput, match="did you mean 'comet-lake'"):
        checks.lacking(intel.survey(), host(twin="comet"))


def test_an_arm_twin_needs_nothing_of_a_pi(systemd_boot):
    systemd_boot.command("uname", "aarch64")
    systemd_boot.write({"proc/cpuinfo": "CPU implementer : 0x41\nCPU part : 0xd08"})
    hostfile = host("arm-rpi4", twin="cortex-a72")
    assert [what for what, blocks in problems(systemd_boot, hostfile) if blocks] == []
    assert "prefetch-control" not in checks.lacking(systemd_boot.survey(), hostfile)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"proc/cpuinfo": XEON.format(0x55, "")}, "none for L3"),
        ({"proc/cpuinfo": XEON.format(0x55, "cat_l3")}, "Add the boot parameter rdt=l3cat"),
        ({"proc/cpuinfo": XEON.format(0x8E, "cat_l2")}, "none for L3, only for L2"),
        ({"proc/cpuinfo": XEON.format(0x3F, "\nmodel name : Xeon E5-2618L v3")}, None),
        ({"proc/cpuinfo": XEON.format(0x3F, "\nmodel name : Xeon E5-2680 v3")}, "none for L3"),
        ({"proc/cmdline": "quiet rdt=cmt,!l3cat"}, "Remove !l3cat"),
    ],
)
def test_why_a_host_lacks_cat(intel, files, said):
    reason = checks.lacking(intel.write(files).survey(), host()).get("cat")
    assert said in reason if said else reason is None


def test_smt_that_is_switched_off(intel):
    intel.write({f"{CPU}/online": "0-3", f"{CPU}/smt/control": "off"})
    assert "echo on" in checks.lacking(intel.survey(), host())["smt"]
