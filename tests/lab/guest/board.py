# SPDX-License-Identifier: MIT
"""QEMU's command lines for a lab guest: a twin's CPU on a board with firmware and devices."""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from leakbench.build import root
from leakbench.catalog.machines import ArmCpu, Machine
from leakbench.hosts.twin import boards, devicetree, qemu

SSH_SOCKET = "ssh.socket"
SEED_DISK = "seed.tar"
_BOARD = {
    "x86_64": "q35,hpet=off,i8042=off,sata=off,smbus=off,vmport=off",
    "aarch64": "virt,gic-version=3,acpi=off",
}
_KERNEL_OPTIONS = {
    # The model's counter includes stalls and no other clock does, so Linux must not compare them.
    "x86_64": "console=ttyS0 tsc=reliable clocksource=tsc no_timer_check",
    "aarch64": "console=ttyAMA0",
}
# Page table isolation and retpolines make emulation several times slower.
_QUICKLY = "mitigations=off cryptomgr.notests"
_OWN = "/run/guest"
_VIRTIO_SLOTS = 4


class Firmware(NamedTuple):
    package: str
    code: str
    variables: str


def firmware(distribution):
    if distribution.machine.arch == "aarch64":
        files = ("AAVMF_CODE.no-secboot.fd", "AAVMF_VARS.fd")
        return Firmware("qemu-efi-aarch64", *(f"/usr/share/AAVMF/{name}" for name in files))
    files = (f"OVMF_CODE_4M{'.secboot' * distribution.secure_boot}.fd", "OVMF_VARS_4M.fd")
    return Firmware("ovmf", *(f"/usr/share/OVMF/{name}" for name in files))


def _common(machine, cpus):
    line = [f"qemu-system-{machine.arch}", "-nodefaults", "-no-user-config", "-no-reboot"]
    line += ["-machine", _BOARD[machine.arch], *qemu.processor(machine, cpus)]
    line += ["-m", str(machine.memory.size_mib), "-accel", "tcg,tb-size=512"]
    return [*line, *_virtio(machine, "rng", 3, "id=rng"), "-display", "none", "-serial", "stdio"]


def _virtio(machine, kind, slot, options):
    if machine.arch == "x86_64":
        return ["-device", f"virtio-{kind}-pci,romfile=,addr={slot + 2},{options}"]
    # Linux finds them in this order.
    return ["-device", f"virtio-{kind}-device,bus=virtio-mmio-bus.{slot},{options}"]


def installer(distribution):
    """The one boot without firmware, for a recipe's script."""
    machine, files = distribution.machine, "/run/in/installer"
    options = f"{_KERNEL_OPTIONS[machine.arch]} {_QUICKLY}"
    start = "panic=-1 quiet root=LABEL=installer rw init=/usr/local/lib/lab/install.sh"
    line = [*_common(machine, 1), "-kernel", f"{files}/vmlinuz", "-initrd", f"{files}/initrd"]
    line += ["-append", f"{options} {start} -- {options}"]
    line += ["-drive", "if=none,id=disk,format=raw,cache=unsafe,file=/run/out/disk"]
    line += _virtio(machine, "blk", 0, "drive=disk")
    line += ["-drive", f"if=none,id=system,format=raw,snapshot=on,file={files}/system"]
    return line + _virtio(machine, "blk", 1, "drive=system")


def prepare(distribution, folder, image):
    """Make what outlasts a reboot: an overlay on the disk `image`, and the EFI variables."""
    root.require(["qemu-utils/backports", firmware(distribution).package])
    line = ["qemu-img", "create", "-q", "-f", "qcow2", "-F", "raw", "-b", "/run/image/disk", "disk"]
    subprocess.run(_in_root(line, folder, {"/run/image": image}), check=True)
    shutil.copy(image / "variables", folder)
    if isinstance(distribution.machine.cpu, ArmCpu):
        (folder / "board.dtb").write_bytes(devicetree.flatten(_device_tree(distribution.machine)))


def command(distribution, folder, image, plugin, seed):
    """One boot of a prepared `folder`, with the console on standard output.

    With the twin's `plugin` it has one CPU. Without, it has a lab host's two cores of two threads.
    """
    machine = distribution.machine
    line, read = _common(machine, 1 if plugin else 4), {"/run/image": image}
    if plugin:
        read["/run/plugin"] = plugin
        # Unlike a twin, it sleeps: it has to wait for a controller that lives in real time.
        line += ["-icount", "shift=0,sleep=on"]
        line += ["-plugin", f"/run/plugin/twin.so,{qemu.plugin_arguments(machine, seed=seed)}"]
    line += ["-drive", "if=none,id=disk,format=qcow2,cache=unsafe,file=disk"]
    line += _virtio(machine, "blk", 0, "drive=disk,bootindex=0")
    line += ["-drive", f"if=none,id=seed,format=raw,readonly=on,file={SEED_DISK}"]
    line += _virtio(machine, "blk", 1, "drive=seed,serial=seed")
    # Through a socket file, so that QEMU needs no network of the controller's.
    line += ["-netdev", f"user,id=net,restrict=on,ipv6=off,hostfwd=unix:{_OWN}/{SSH_SOCKET}-:22"]
    line += _virtio(machine, "net", 2, "netdev=net")
    line += ["-drive", f"if=pflash,format=raw,readonly=on,file={firmware(distribution).code}"]
    line += ["-drive", "if=pflash,format=raw,cache=unsafe,file=variables"]
    line += ["-boot", "menu=on,splash-time=0"]
    if isinstance(machine.cpu, ArmCpu):
        line += ["-dtb", "board.dtb"]
    if distribution.secure_boot:
        line += ["-machine", "smm=on", "-global", "driver=cfi.pflash01,property=secure,value=on"]
    return _in_root(line, folder, read)


def _in_root(line: list[str], folder: Path, read: dict[str, Path]) -> list[str]:
    return root.command(line, read=read, write={_OWN: folder}, cwd=_OWN)


def _device_tree(machine: Machine) -> devicetree.Node:
    """The twin's, which describes the caches, and the devices of `virt` that UEFI needs."""
    tree = dict(boards.arm(machine, machine.cpu, cpus=1, seed=0))
    tree["chosen"] = {**tree["chosen"], "stdout-path": "/serial@9000000"}
    tree["flash@0"] = {
        "compatible": "cfi-flash",
        "bank-width": 4,
        "reg": [0, 0, 0, 0x4000000, 0, 0x4000000, 0, 0x4000000],
    }
    tree["rtc@9010000"] = {"compatible": "arm,pl031", "reg": [0, 0x9010000, 0, 0x1000]}
    tree["fw-cfg@9020000"] = {"compatible": "qemu,fw-cfg-mmio", "reg": [0, 0x9020000, 0, 0x18]}
    for slot in range(_VIRTIO_SLOTS):
        address = 0xA000000 + 0x200 * slot
        tree[f"virtio@{address:x}"] = {
            "compatible": "virtio,mmio",
            "dma-coherent": b"",
            "reg": [0, address, 0, 0x200],
            "interrupts": [0, 16 + slot, 1],  # shared, on the rising edge
        }
    return tree
