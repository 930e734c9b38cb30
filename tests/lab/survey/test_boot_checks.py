# SPDX-License-Identifier: MIT
"""What keeps a trial kernel from booting, or from being left again."""

import base64
import struct

import pytest

from leakbench.hosts.lab import checks_boot
from leakbench.hosts.lab.hostfile import HostFile

EFI = "sys/firmware/efi/efivars"
SECURE_BOOT = {f"{EFI}/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c": b"\6\0\0\0\1"}
DB = f"{EFI}/db-d719b2cb-3d3a-4596-a3bc-dad00e67656f"
MOK = "sys/firmware/efi/mok-variables/MokListRT"
WATCHDOG = "sys/class/watchdog/watchdog0/identity"


def verdict(tree, what, **fields):
    found = checks_boot.findings(tree.survey(), HostFile(ssh="spare", **fields))
    return next((str(check).split()[0] for check in found if check.what == what), "ok")


def signers(*certificates):
    lists = (struct.pack("<16xIII16x", 44 + len(c), 0, 16 + len(c)) + c for c in certificates)
    return b"".join(lists)


@pytest.mark.parametrize(
    ("files", "accept", "expected"),
    [
        ({MOK: signers(b"Debian's", b"the user's")}, [], "ok"),
        ({DB: b"\7\0\0\0" + signers(b"the user's")}, [], "ok"),
        ({MOK: signers(b"Debian's")}, [], "PROBLEM"),
        ({MOK: signers(b"its issuer")}, ["secure boot"], "ok"),
        ({MOK: bytes(100)}, [], "warning"),
    ],
)
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_the_certificate_has_to_be_enrolled(intel, tmp_path, files, accept, expected, newline):
    pem = tmp_path / "mine.pem"
    body = base64.b64encode(b"the user's")
    pem.write_bytes(newline.join([b"-----BEGIN CERTIFICATE-----", body, b"-----END", b""]))
    kernel = {"key": pem, "certificate": pem}
    intel.write(SECURE_BOOT | files)
    assert verdict(intel, "Secure Boot", kernel=kernel, accept=accept) == expected
    pem.write_bytes(b"the user's")
    assert verdict(intel, "Secure Boot", kernel=kernel, accept=accept) == "PROBLEM"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({WATCHDOG: "iTCO_wdt"}, "ok"),
        ({WATCHDOG: "iTCO_wdt", "run/systemd": None}, "warning"),
        ({WATCHDOG: "Software Watchdog"}, "warning"),
    ],
)
def test_a_watchdog_counts_only_if_it_is_armed_and_outlasts_the_kernel(intel, files, expected):
    assert verdict(intel.write(files), "Watchdog") == expected
    assert verdict(intel, "Watchdog", power_cycle="true") == "ok"


@pytest.mark.parametrize(
    ("lock", "expected"),
    [
        ("WHAT=shutdown:sleep\nMODE=block", "PROBLEM"),
        ("WHAT=shutdown\nMODE=delay", "ok"),  # as unattended-upgrades always holds
        ("WHAT=handle-power-key\nMODE=block", "ok"),
    ],
)
def test_inhibitors(intel, lock, expected):
    assert verdict(intel.write({"run/systemd/inhibit/12": lock}), "Rebooting") == expected


@pytest.mark.parametrize(
    ("options", "expected"), [("ro,x", "PROBLEM"), ("rw,errors=remount-ro", "ok")]
)
def test_a_read_only_boot(intel, options, expected):
    intel.write({"proc/mounts": f"/dev/sda2 / ext4 rw 0 0\n/dev/sda1 /boot ext2 {options} 0 0"})
    assert verdict(intel, "File systems") == expected


@pytest.mark.parametrize(
    ("file", "line", "expected"),
    [
        ("autoboot.txt", "tryboot_a_b=1", "PROBLEM"),
        ("config.txt", "os_prefix=current/", "PROBLEM"),
        ("config.txt", "cmdline=mine.txt", "PROBLEM"),
        ("config.txt", "cmdline=cmdline.txt\r\n#boot_ramdisk=1", "ok"),
    ],
)
def test_a_pi_that_boots_other_files(pi, file, line, expected):
    assert verdict(pi.write({f"boot/firmware/{file}": line}), "Boot loader") == expected
