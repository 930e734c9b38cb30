# SPDX-License-Identifier: MIT
"""How a surveyed host boots: which of the loaders on its disk is really in use."""

import hashlib
import re
import struct
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from pydantic import BaseModel

from leakbench.hosts.lab.survey_dump import Dump

Loader = Literal["grub", "systemd-boot", "tryboot"]
InitramfsTool = Literal["mkinitramfs", "dracut", "mkinitcpio"]

TREE = "sys/firmware/devicetree/base"
_EFI = "sys/firmware/efi/efivars"
_LOADER_INFO = f"{_EFI}/LoaderInfo-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
_SECURE_BOOT = f"{_EFI}/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
_ATTRIBUTES = 4  # bytes before an EFI variable's value
_SIGNERS = (
    f"{_EFI}/db-d719b2cb-3d3a-4596-a3bc-dad00e67656f",
    f"{_EFI}/MokListRT-605dab50-e046-4300-abb6-3dd810dd8b23",
)
_LIST = struct.Struct("<16xIII")  # EFI_SIGNATURE_LIST: the sizes of it, its header and an entry
_OWNER = 16  # bytes before an entry's certificate
_TOOLS: tuple[InitramfsTool, ...] = ("mkinitramfs", "dracut", "mkinitcpio")


class GrubConfig(BaseModel):
    one_shot: bool  # grub.cfg obeys next_entry, and clears it
    custom: bool  # grub.cfg sources custom.cfg
    unwritable: str  # the kind of storage, if GRUB cannot write its environment block there


class _Mount(NamedTuple):
    source: str
    point: str
    kind: str
    options: str


def mount_of(dump: Dump, path: str) -> _Mount:
    rows = (line.split(" ") for line in reversed(dump.lines("proc/mounts")))
    mounts = (_Mount(*row[:4]) for row in rows if row[3:])
    above = (mount for mount in mounts if PurePosixPath(path).is_relative_to(mount.point))
    return max(above, key=lambda mount: len(mount.point), default=_Mount("", "", "", ""))


def mapped_devices(dump: Dump) -> dict[str, str]:
    """The device-mapper UUID of each name. Its prefix tells LVM from encryption."""
    names = dump.each("sys/block/*/dm/name")
    return {name: dump.text(f"sys/block/{device}/dm/uuid") for device, name in names.items()}


def _systemd_boot_folder(dump: Dump) -> str:
    folders = (
        f"/{folder}"
        for inside in ("loader/entries", "EFI/systemd")
        for folder in ("boot", "efi", "boot/efi")
        # Fedora's GRUB keeps entries in /boot too, on a file system that firmware cannot read.
        if dump.exists(f"{folder}/{inside}")
        and mount_of(dump, f"/{folder}").kind in ("vfat", "autofs")
    )
    return dump.text("@boot-path") or next(folders, "")


def loader(dump: Dump) -> tuple[Loader | None, str]:
    """The loader and its folder. Files alone prove nothing: old loaders leave theirs behind."""
    efi = dump.exists("sys/firmware/efi")
    announced = dump.raw(_LOADER_INFO)[_ATTRIBUTES:].decode("utf-16-le", errors="replace")
    if announced.startswith("systemd-boot"):
        return "systemd-boot", _systemd_boot_folder(dump)
    if announced.startswith("GRUB") or "BOOT_IMAGE=" in dump.text("proc/cmdline"):
        for folder in ("boot/grub2", "boot/grub"):
            if dump.text(f"{folder}/grub.cfg"):
                return "grub", f"/{folder}"
    if efi:
        unreadable = mount_of(dump, f"/{_EFI}").kind != "efivarfs"
        installed = any(dump.exists(f"{esp}/EFI/systemd") for esp in ("boot", "efi", "boot/efi"))
        if unreadable and installed:
            return "systemd-boot", _systemd_boot_folder(dump)
    elif "Raspberry Pi" in dump.text(f"{TREE}/model"):
        for folder in ("boot/firmware", "boot"):
            if dump.exists(f"{folder}/config.txt") and not dump.raw(
                f"{TREE}/chosen/u-boot,version"
            ):
                return "tryboot", f"/{folder}"
    return None, ""


def _unwritable(dump: Dump, folder: str) -> str:
    mount = mount_of(dump, folder)
    if mount.kind in ("btrfs", "zfs"):
        return {"zfs": "ZFS"}.get(mount.kind, mount.kind)
    if mount.source.startswith("/dev/md"):
        return "RAID"
    if mount.source.startswith(("/dev/mapper/", "/dev/dm-")):
        name = PurePosixPath(mount.source).name
        uuid = mapped_devices(dump).get(name) or dump.text(f"sys/block/{name}/dm/uuid")
        return "an encrypted disk" if uuid.startswith("CRYPT") else "LVM"
    return ""


def grub(dump: Dump, folder: str) -> GrubConfig:
    config = re.sub(r"(?m)^\s*#.*", "", dump.text(f"{folder[1:]}/grub.cfg"))
    steps = (r"\bload_env\b", r"set default=\"?\$\{?next_entry", r"save_env\b.*\bnext_entry")
    return GrubConfig(
        one_shot=all(re.search(step, config) for step in steps),
        custom=bool(re.search(r"\bsource\b.*/custom\.cfg", config)),
        unwritable=_unwritable(dump, folder),
    )


def tryboot_obstacles(dump: Dump, folder: str) -> list[str]:
    """Settings under which a Pi's firmware boots other files than those that we read and write."""
    text = "\n".join(dump.text(f"{folder[1:]}/{name}") for name in ("config.txt", "autoboot.txt"))
    settings = r"tryboot_a_b=1|boot_ramdisk=1|os_prefix=\S+|cmdline=(?!cmdline\.txt\s*$)\S+"
    return re.findall(rf"(?m)^[ \t]*({settings})", text)


def secure_boot(dump: Dump) -> bool:
    return dump.raw(_SECURE_BOOT)[_ATTRIBUTES:] == b"\1"


def trusted_certificates(dump: Dump) -> list[str]:
    """The SHA-256 of each entry in the firmware's list of signers, and in the owner's."""
    lists = [dump.raw(name)[_ATTRIBUTES:] for name in _SIGNERS]
    found = set()
    for data in [*lists, dump.raw("sys/firmware/efi/mok-variables/MokListRT")]:
        while len(data) >= _LIST.size:
            whole, header, each = _LIST.unpack_from(data)
            if whole < _LIST.size or not each:
                break
            starts = range(_LIST.size + header, min(whole, len(data)), each)
            found |= {hashlib.sha256(data[at + _OWNER : at + each]).hexdigest() for at in starts}
            data = data[whole:]
    return sorted(found)


def reboot_blockers(dump: Dump) -> list[str]:
    """Who has told logind not to let the host shut down."""
    files = dump.each("run/systemd/inhibit/*").values()
    locks = (dict(re.findall(r"(?m)^(\w+)=(.*)", text)) for text in files)
    return [
        lock.get("WHO", "a program")
        for lock in locks
        if lock.get("MODE") == "block" and "shutdown" in lock.get("WHAT", "")
    ]


def read_only(dump: Dump, folder: str) -> list[str]:
    """The mounts that a trial kernel has to be written to, and cannot be."""
    mounts = (mount_of(dump, path) for path in (folder or "/boot", "/usr/lib/modules"))
    return sorted({mount.point for mount in mounts if "ro" in mount.options.split(",")})


def efi_writable(dump: Dump) -> bool:
    mount = mount_of(dump, f"/{_EFI}")
    return mount.kind == "efivarfs" and "rw" in mount.options.split(",")


def initramfs_tool(dump: Dump) -> InitramfsTool | None:
    return next((tool for tool in _TOOLS if tool in dump.lines("@programs")), None)


def uses_initramfs(dump: Dump, booted_by: Loader | None) -> bool:
    if dump.exists("run/initramfs") or dump.exists(f"{TREE}/chosen/linux,initrd-start"):
        return True
    # The kernel calls a root that it mounted by itself /dev/root. A Pi's firmware names any
    # initramfs that it loaded in the device tree.
    if mount_of(dump, "/").source == "/dev/root" or booted_by == "tryboot":
        return False
    named = re.search(r"\binitrd=", dump.text("proc/cmdline"))
    return bool(named) or any("/initr" in path for path in dump.lines("@paths"))
