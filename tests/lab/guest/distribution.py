# SPDX-License-Identifier: MIT
"""The stock installs that stand in for lab hosts."""

from dataclasses import dataclass

import yaml

from leakbench.catalog.machines import Machine
from leakbench.hosts.twin import builds

_EVERYWHERE = (
    *("systemd-sysv", "udev", "dbus", "libpam-systemd", "openssh-server", "sudo", "cron"),
    *("e2fsprogs", "dosfstools", "fdisk", "kmod", "procps", "zstd"),
)


@dataclass(frozen=True)
class Distribution:
    name: str
    suite: str
    machine_name: str
    flavour: str  # of Debian's kernel
    own_packages: tuple[str, ...]
    secure_boot: bool = False
    # It runs the last kernel but one, and has the last one's package in /srv.
    behind: bool = False

    @property
    def packages(self):
        return (*_EVERYWHERE, *self.own_packages)

    @property
    def machine(self):
        description = builds.sources() / "machines" / f"{self.machine_name}.yaml"
        return Machine.model_validate(yaml.safe_load(description.read_text()))


_GRUB = ("initramfs-tools", "busybox")
DEBIAN_12 = Distribution(
    "debian-12",
    "bookworm",
    "comet-lake",
    "cloud-amd64",
    (*_GRUB, "lvm2", "grub-efi-amd64", "grub-efi-amd64-signed", "shim-signed"),
    behind=True,
)
DEBIAN_13 = Distribution(
    "debian-13",
    "trixie",
    "comet-lake",
    "amd64",
    ("dracut", "systemd-boot", "systemd-boot-efi-amd64-signed", "shim-signed"),
    secure_boot=True,
)
DEBIAN_13_ARM64 = Distribution(
    "debian-13-arm64", "trixie", "cortex-a72", "cloud-arm64", (*_GRUB, "grub-efi-arm64")
)
