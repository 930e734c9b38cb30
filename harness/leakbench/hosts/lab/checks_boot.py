# SPDX-License-Identifier: MIT
"""Whether a trial kernel can be built for a host, booted once, and left behind."""

import base64
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from leakbench.hosts.lab import checks_prefetch, watchdogs
from leakbench.hosts.lab.hostfile import HostFile
from leakbench.hosts.lab.survey import Survey
from leakbench.hosts.lab.survey_boot import GrubConfig
from leakbench.preflight import Check

_LOADER = "Boot loader"
SECURE_BOOT = "Secure Boot"
_GRUB_TOOLS = ("reboot", "editenv", "probe", "mkrelpath")
_PI_RELEASE = re.compile(r"rpt-rpi|-raspi|-v8\+?$")
_NEW_STYLE, _PI_4B = 1 << 23, 0x11


def _grub(survey: Survey, grub: GrubConfig) -> Iterator[Check]:
    folder = survey.loader_folder
    prefix = folder.rpartition("/")[2]
    regenerate = f"then run: {prefix}-mkconfig -o {folder}/grub.cfg"
    if grub.unwritable:
        found = (
            f"GRUB cannot clear next_entry on {grub.unwritable}, so a trial kernel that fails "
            "would be booted again and again"
        )
        fix = f"Move {folder} to a plain ext4 or FAT partition, or use systemd-boot."
        yield Check(_LOADER, found, fix, "reboot")
    if not grub.one_shot:
        fix = f"Restore the distribution's /etc/grub.d/00_header, {regenerate}"
        yield Check(_LOADER, "grub.cfg does not obey and clear next_entry", fix, "reboot")
    if not grub.custom:
        fix = f"Restore /etc/grub.d/41_custom and make it executable, {regenerate}"
        yield Check(_LOADER, "grub.cfg does not source custom.cfg", fix, "reboot")
    tools = (f"{prefix}-{tool}" for tool in _GRUB_TOOLS)
    if missing := [tool for tool in tools if tool not in survey.programs]:
        fix = "Install grub2-common (Debian, Ubuntu) or grub2-tools (Fedora)."
        yield Check(_LOADER, f"{', '.join(missing)} missing", fix, "reboot")


def _systemd_boot(survey: Survey) -> Iterator[Check]:
    if "bootctl" not in survey.programs:
        yield Check(_LOADER, "bootctl missing", "Install the systemd-boot package.", "reboot")
    if not survey.efi_writable:
        fix = (
            "Mount efivarfs read-write on /sys/firmware/efi/efivars, and remove any "
            "efi=noruntime boot parameter."
        )
        yield Check(_LOADER, "no writable EFI variables to choose one boot with", fix, "reboot")
    if not survey.loader_folder:
        fix = "Mount it on /efi or /boot, and add it to /etc/fstab."
        yield Check(_LOADER, "the EFI system partition is not mounted", fix, "reboot")


def _tryboot(survey: Survey) -> Iterator[Check]:
    if not survey.pi_firmware_driver and not _PI_RELEASE.search(survey.release):
        found = f"{survey.release} is not Raspberry Pi's kernel, so it cannot ask for tryboot"
        yield Check(_LOADER, found, "Boot Raspberry Pi OS's own 64-bit kernel.", "reboot")
    if survey.tryboot_obstacles:
        found = f"the firmware would ignore our files, given {', '.join(survey.tryboot_obstacles)}"
        fix = "Boot Raspberry Pi OS's plain layout: one partition, config.txt and cmdline.txt."
        yield Check(_LOADER, found, fix, "reboot")
    code = survey.board_revision or 0
    if code & _NEW_STYLE and code >> 4 & 0xFF == _PI_4B and code & 0xF < 2:
        # Write protection cannot be read from here. With it, the default kernel boots: no harm.
        found = f"tryboot on board revision 1.{code & 0xF} needs a writable EEPROM"
        yield Check(_LOADER, found, "If you write-protected the boot EEPROM, undo that.")


def _loader(survey: Survey) -> list[Check]:
    if survey.grub:
        problems = list(_grub(survey, survey.grub))
    elif survey.loader == "systemd-boot":
        problems = list(_systemd_boot(survey))
    elif survey.loader == "tryboot":
        problems = list(_tryboot(survey))
    else:
        fix = "Boot the host through GRUB, systemd-boot or the Pi's own firmware."
        return [Check(_LOADER, "none that can boot a kernel just once", fix, "reboot")]
    return problems or [Check(_LOADER, f"{survey.loader} in {survey.loader_folder}")]


def _enrolment(survey: Survey, certificate: Path, *, accepted: bool) -> Check:
    text = certificate.read_bytes() if certificate.is_file() else b""
    pem = re.search(rb"BEGIN CERTIFICATE-+((?:\s*[A-Za-z0-9+/=]{4})+)\s*-", text)
    if not pem:
        fix = "Convert it: openssl x509 -inform DER -in FILE.der -out FILE.pem"
        return Check(SECURE_BOOT, f"on, and {certificate} is no PEM certificate", fix, "reboot")
    ours = hashlib.sha256(base64.b64decode(pem[1])).hexdigest()
    if ours in survey.trusted_certificates or accepted:
        return Check(SECURE_BOOT, f"on; trial kernels are signed by {certificate}")
    fix = "Enrol it in DER form with `mokutil --import`, and confirm that at the host's console."
    if not survey.trusted_certificates:
        return Check(SECURE_BOOT, f"on; whether it trusts {certificate} cannot be read", fix)
    fix += f" If its issuer is enrolled, add `accept: [{SECURE_BOOT}]` to the host file."
    return Check(SECURE_BOOT, f"on, and {certificate} is not enrolled", fix, "reboot")


def _secure_boot(survey: Survey, host: HostFile) -> Check:
    what = SECURE_BOOT
    if not survey.secure_boot:
        return Check(what, "off")
    if host.kernel.key and host.kernel.certificate:
        accepted = what.lower() in map(str.lower, host.accept)
        return _enrolment(survey, host.kernel.certificate, accepted=accepted)
    fix = (
        "Turn it off in the firmware, or name an enrolled key as `kernel.key` and "
        "`kernel.certificate` in the host file."
    )
    return Check(what, "on, so an unsigned trial kernel would not boot", fix, "reboot")


def _config(survey: Survey) -> Check:
    if survey.config:
        return Check("Kernel config", f"found for {survey.release}")
    fix = f"Run `modprobe configs` on the host, or copy it to /boot/config-{survey.release}."
    return Check("Kernel config", f"none for {survey.release}", fix, "reboot")


def _initramfs(survey: Survey) -> Check:
    if not survey.uses_initramfs:
        return Check("Initramfs", "not used")
    if survey.initramfs_tool:
        return Check("Initramfs", f"made by {survey.initramfs_tool}")
    fix = "Install initramfs-tools, dracut or mkinitcpio, whichever the distribution uses."
    return Check("Initramfs", "the host boots with one, and has no tool to make one", fix, "reboot")


def _pi_source(host: HostFile) -> Check:
    tree = host.kernel.source
    if tree and (tree.is_file() or (tree / "arch/arm/boot/dts/overlays").is_dir()):
        return Check("Kernel source", str(tree))
    fix = (
        "Clone branch rpi-6.12.y of github.com/raspberrypi/linux, and name the folder as "
        "`kernel.source` in the host file."
    )
    return Check("Kernel source", "a Pi needs Raspberry Pi's tree", fix, "reboot")


def _watchdog(survey: Survey, host: HostFile) -> Check:
    """Loading a driver arms nothing, and a software watchdog stops with the kernel."""
    board = next((name for name in survey.watchdogs if name != watchdogs.SOFTWARE), None)
    if board and survey.systemd:
        return Check("Watchdog", f"{board}, which systemd arms once a trial kernel is up")
    found = f"nothing would arm {board}" if board else "none in hardware"
    if host.power_cycle:
        return Check("Watchdog", f"{found}, but there is `power_cycle`")
    fix = "Set `power_cycle` in the host file"
    fix += "." if board else ", or load the driver (iTCO_wdt on most Intel boards)."
    return Check("Watchdog", f"{found}, so a trial kernel that hangs needs a reset by hand", fix)


def _obstacles(survey: Survey) -> Iterator[Check]:
    for mount in survey.read_only:
        fix = f"Mount it read-write, in /etc/fstab and now: mount -o remount,rw {mount}"
        yield Check("File systems", f"{mount} is read-only", fix, "reboot")
    if survey.reboot_blockers:
        found = f"blocked by {', '.join(survey.reboot_blockers)}"
        fix = "Wait for that to end, or end it. `systemd-inhibit --list` says why it is there."
        yield Check("Rebooting", found, fix, "reboot")


def findings(survey: Survey, host: HostFile) -> Iterator[Check]:
    yield _secure_boot(survey, host)
    yield from _loader(survey)
    yield _config(survey)
    yield _initramfs(survey)
    yield _watchdog(survey, host)
    yield from _obstacles(survey)
    if survey.is_pi and not host.twin:
        yield _pi_source(host)
    if checks_prefetch.takes_stub(survey):
        yield checks_prefetch.boot_stub(host)
