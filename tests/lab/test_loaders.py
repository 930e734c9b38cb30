# SPDX-License-Identifier: MIT
"""The loaders' scripts on a folder that stands for /boot. Test hosts run two for real."""

import os
import subprocess

import pytest

from leakbench.hosts.lab.loaders import Entry, Grub, Tryboot

CMDLINE = 'BOOT_IMAGE=/vmlinuz root=UUID=1 acpi_osi="Windows 2020" x=$y;z -- single'
ENTRY = Entry("6.12-leakbench-x", True, CMDLINE, ["prefence=on", "panic=10"], armstub=True)


@pytest.fixture
def boot(tmp_path):
    folder = tmp_path / "it's a $boot"
    (folder / "leakbench" / ENTRY.release).mkdir(parents=True)
    return folder


def sh(script, tools=""):
    environment = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", script], check=True, env=environment)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("theirs", [None, "kernel=mine.img\n"])
def test_tryboot_leaves_every_other_boot_as_it_was(boot, theirs):
    (boot / "config.txt").write_text("[pi4]\narm_boost=1\ninitramfs old followkernel")
    (boot / "cmdline.txt").write_text("root=PARTUUID=1 rootwait\r\n")
    ours = boot / "leakbench" / ENTRY.release
    for folder, text in ((boot, "the host's"), (ours, "ours")):
        (folder / "bcm2711-rpi-4-b.dtb").write_text(text)
    (boot / "overlays").mkdir()
    (boot / "overlays/add-on.dtbo").write_text("the host's")
    if theirs:
        (boot / "tryboot.txt").write_text(theirs)
    before, loader = contents(boot), Tryboot(str(boot))
    sh(loader.arm(ENTRY) + loader.arm(ENTRY))

    trial = (boot / "tryboot.txt").read_text().splitlines()
    assert trial.index("arm_boost=1") < trial.index("[all]") < trial.index("kernel=image")
    assert f"armstub=/leakbench/{ENTRY.release}/armstub.bin" in trial
    assert [line for line in trial if line.startswith("initramfs")] == [
        "initramfs initrd followkernel"
    ]
    cmdline = (boot / "leakbench" / ENTRY.release / "cmdline.txt").read_text()
    assert cmdline == "root=PARTUUID=1 rootwait prefence=on panic=10 watchdog_disarm=0\n"
    assert (ours / "bcm2711-rpi-4-b.dtb").read_text() == "ours"
    assert (ours / "overlays/add-on.dtbo").read_text() == "the host's"
    assert (boot / "config.txt").read_bytes() == before["config.txt"]

    sh(loader.disarm() + loader.disarm())
    assert contents(boot) == before


@pytest.mark.parametrize("theirs", [None, "menuentry mine { true; }\n"])
def test_grub_keeps_the_users_entries_and_words_stay_text(boot, tmp_path, theirs):
    folder, tools = boot / "grub", tmp_path / "bin"
    folder.mkdir()
    tools.mkdir()
    mocks = {
        "probe": "echo 1234",
        "mkrelpath": "echo /leakbench/it",
        "reboot": f"echo next_entry=$1 > {tools}/env",
        "editenv": f'if [ "$2" = list ]; then cat {tools}/env; else : > {tools}/env; fi',
    }
    (tools / "env").touch()
    for name, script in mocks.items():
        (tools / f"grub-{name}").write_text(f"#!/bin/sh\n{script}\n")
        (tools / f"grub-{name}").chmod(0o755)
    if theirs:
        (folder / "custom.cfg").write_text(theirs)
    before, loader = contents(folder), Grub(str(folder))

    sh(loader.arm(ENTRY) + loader.arm(ENTRY), tools)
    written = (folder / "custom.cfg").read_text()
    assert written.startswith(theirs or "###")
    assert written.count("--id leakbench") == 1
    words = "'root=UUID=1' 'acpi_osi=Windows 2020' 'x=$y;z' 'prefence=on' 'panic=10' '--' 'single'"
    assert f"linux $place/image {words};" in written

    sh(loader.disarm() + loader.disarm(), tools)
    assert contents(folder) == before
    assert (tools / "env").read_text() == ""
