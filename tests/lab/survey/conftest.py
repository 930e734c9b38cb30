# SPDX-License-Identifier: MIT
"""Hosts as folders, over which the real scripts run."""

import os
import platform
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from leakbench import paths
from leakbench.hosts.base import Completed
from leakbench.hosts.lab import survey

SAMPLES = Path(os.environ.get("LEAKBENCH_SAMPLES", Path(__file__).parents[4] / "shared/samples"))
CPU = "sys/devices/system/cpu"
GRUB_CFG = """\
if [ -s $prefix/grubenv ]; then load_env; fi
if [ "${next_entry}" ]; then
   set default="${next_entry}"
   set next_entry=
   save_env next_entry
fi
source ${config_directory}/custom.cfg
"""


class Tree:
    def __init__(self, folder):
        self.root = folder / "the host's root"
        self.commands = folder / "commands"
        self.root.mkdir()
        self.commands.mkdir()

    def write(self, files):
        """None removes a path. Files under usr/bin are programs."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else f"{content}\n".encode())
            if name.startswith("usr/bin/"):
                path.chmod(0o755)
        return self

    def contents(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files}

    def command(self, name, output):
        """Stands in for a command that would describe this machine and not the folder."""
        (self.commands / name).write_text(f"#!/bin/sh\necho '{output}'\n")
        (self.commands / name).chmod(0o755)

    def shell(self, script, shell=("sh",)):
        environment = {"PATH": f"{self.commands}:/usr/bin:/bin"}
        done = subprocess.run([*shell, "-c", script], capture_output=True, env=environment)
        return Completed(done.returncode, done.stdout, done.stderr)

    def survey(self, tools=None):
        return survey.take(self.shell, tools or {}, root=str(self.root))

    def cores(self, *cores):
        online = sorted(cpu for core in cores for cpu in core)
        self.write({f"{CPU}/online": ",".join(map(str, online))})
        self.write({f"{CPU}/cpu{cpu}/online": 1 for cpu in online if cpu})
        for core in cores:
            siblings = ",".join(map(str, core))
            self.write({f"{CPU}/cpu{cpu}/topology/thread_siblings_list": siblings for cpu in core})
        return self

    def linux(self, arch, release, *programs):
        self.command("uname", arch)
        programs += ("flock", "setsid", "unshare", "chroot", "tar", "mkinitramfs")
        self.write({f"usr/bin/{name}": "#!/bin/sh" for name in programs})
        return self.write(
            {
                "proc/sys/kernel/osrelease": release,
                "proc/sys/kernel/random/boot_id": "b007",
                "proc/mounts": "/dev/sda2 / ext4 rw 0 0",
                "etc/machine-id": "1d",
                "run/systemd/system/x": "",
                "var/lib/x": "",
                f"boot/config-{release}": "CONFIG_SMP=y",
                f"{CPU}/cpufreq/policy0/scaling_available_governors": "performance powersave",
                "sys/class/watchdog/watchdog0/identity": "a watchdog",
                "sys/class/net/eth0/operstate": "up",
                "sys/class/net/eth0/device/uevent": "DRIVER=e1000e",
            }
        )


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)


@pytest.fixture
def intel(tree):
    """Four cores of two threads under GRUB, with nothing wrong."""
    tree.linux(
        "x86_64", "6.1.0", *(f"grub-{n}" for n in ("reboot", "editenv", "probe", "mkrelpath"))
    )
    tree.cores([0, 4], [1, 5], [2, 6], [3, 7])
    tree.write({f"{CPU}/cpu{cpu}/cpufreq/scaling_governor": "powersave" for cpu in range(8)})
    tree.write({f"{CPU}/cpu{cpu}/thermal_throttle/core_throttle_count": 7 for cpu in range(8)})
    return tree.write(
        {
            "proc/cpuinfo": "vendor_id : GenuineIntel\ncpu family : 6\nmodel : 79\n"
            "model name : A Xeon\nflags : constant_tsc cat_l3 flush_l1d",
            "proc/cmdline": "BOOT_IMAGE=/boot/vmlinuz-6.1.0 ro",
            "proc/filesystems": "nodev\tresctrl\n\text4",
            "proc/modules": "msr 1 0 - Live 0x0\ne1000e 1 0 - Live 0x0",
            "proc/irq/default_smp_affinity": "ff",
            "proc/irq/8/smp_affinity": "ff",
            "proc/irq/18/smp_affinity": "02",
            "boot/grub/grub.cfg": GRUB_CFG,
            "boot/initrd.img-6.1.0": "",
            "lib/modules/6.1.0/kernel/arch/x86/kernel/msr.ko.xz": "",
            "sys/devices/system/clocksource/clocksource0/current_clocksource": "tsc",
            f"{CPU}/intel_pstate/no_turbo": 0,
            f"{CPU}/vulnerabilities/meltdown": "Mitigation: PTI",
            f"{CPU}/vulnerabilities/mds": "Vulnerable: no microcode",
            f"{CPU}/vulnerabilities/srbds": "Not affected",
        }
    )


@pytest.fixture
def systemd_boot(intel):
    """The same host after a move to systemd-boot, with GRUB's files left behind."""
    variable = "sys/firmware/efi/efivars/LoaderInfo-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
    return intel.write(
        {
            variable: b"\6\0\0\0" + "systemd-boot 257\0".encode("utf-16-le"),
            "proc/cmdline": "ro",
            "proc/mounts": "/dev/sda2 / ext4 rw 0 0\n/dev/sda1 /efi vfat rw 0 0\n"
            "efivarfs /sys/firmware/efi/efivars efivarfs rw,nosuid 0 0",
            "efi/loader/entries/a.conf": "",
            "efi/EFI/systemd/systemd-bootx64.efi": "",
            "usr/bin/bootctl": "#!/bin/sh\nexit 1",
        }
    )


@pytest.fixture
def pi(tree):
    tree.linux("aarch64", "6.12.25+rpt-rpi-v8").cores([0], [1], [2], [3])
    return tree.write(
        {
            "proc/cpuinfo": "CPU implementer : 0x41\nCPU part : 0xd08",
            "proc/sys/kernel/perf_user_access": 0,
            "boot/firmware/config.txt": "",
            "boot/firmware/initramfs8": "",
            "sys/bus/event_source/devices/armv8_cortex_a72/type": 8,
            "sys/devices/platform/soc/soc:firmware/get_throttled": 0,
            "sys/firmware/devicetree/base/model": b"Raspberry Pi 4 Model B Rev 1.4\0",
            "sys/firmware/devicetree/base/system/linux,revision": bytes.fromhex("00c03114"),
        }
    )


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Builds a C program around part of a system defense, and returns a way to run it."""

    def build(source, only_on=None):
        if not shutil.which("cc") or only_on not in (None, platform.machine()):
            pytest.skip("no C compiler for this program")
        program = tmp_path_factory.mktemp("compiled") / "program"
        include = f"-I{paths.shipped()}/defenses/system"
        command = ["cc", "-D_GNU_SOURCE", include, "-xc", "-", "-o", program]
        subprocess.run(command, input=source, text=True, check=True)
        return lambda *arguments, cwd=None: subprocess.run(
            [program, *arguments], cwd=cwd, capture_output=True, text=True
        )

    return build


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("no samples folder")
    return SAMPLES


@pytest.fixture
def unpack(samples, tmp_path):
    def unpacked(name):
        with tarfile.open(samples / name) as archive:
            archive.extractall(tmp_path / "sample", filter="tar")
        return tmp_path / "sample"

    return unpacked
