# SPDX-License-Identifier: MIT
"""The command line that boots a twin."""

import re
from collections.abc import Sequence
from pathlib import Path

from leakbench.build import root
from leakbench.catalog import fitting
from leakbench.catalog.machines import ArmCpu, Machine, RiscvCpu, X86Cpu
from leakbench.hosts.twin import boards, devicetree

_FOR_QEMU = ("cpu.qemu", "cpu.brand", "cpu.family", "cpu.model", "cpu.stepping")
_FOR_PARTS = re.compile(
    r"(parts|cat|fase|slice_hash|\w+\.(replacement|index|inclusion))\.|prefetch\.(?!shared)"
)
# With -no-reboot, these make QEMU exit as soon as the kernel is in trouble.
FAIL_FAST = ("oops=panic", "panic=-1")
_ARM_BOOT = (
    "console=ttyAMA0",
    "quiet",
    "nokaslr",
    *FAIL_FAST,
    # Lets a program read the cycle counter through a perf event of its own.
    "sysctl.kernel.perf_user_access=1",
)
_RISCV_BOOT = (
    "console=ttyS0",
    "quiet",
    *FAIL_FAST,
    "sysctl.kernel.perf_user_access=2",  # lets every program use rdcycle
)
_X86_BOOT = (
    "console=ttyS0",
    "quiet",
    "acpi=off",  # the MP table lists the CPUs, and nothing else needs finding
    "nokaslr",
    # The counter includes stalls and no other clock does, so Linux must not compare them.
    "tsc=reliable",
    "clocksource=tsc",
    "no_timer_check",
    *FAIL_FAST,
    "reboot=t",
    "msr.allow_writes=on",
)


def model_parameters(machine: Machine) -> dict[str, int]:
    """The numbers of the machine file that the model's core takes."""
    return {
        name: int(value)
        for name, value in machine.parameters().items()
        if name not in _FOR_QEMU and not _FOR_PARTS.match(name) and isinstance(value, int)
    }


def device_tree(machine: Machine, cpus: int, seed: int) -> bytes:
    """Empty for a machine that boots without one."""
    if isinstance(machine.cpu, ArmCpu):
        return devicetree.flatten(boards.arm(machine, machine.cpu, cpus, seed))
    if isinstance(machine.cpu, RiscvCpu):
        return devicetree.flatten(boards.riscv(machine, machine.cpu, seed, cpus))
    return b""


def processor(machine: Machine, cpus: int) -> list[str]:
    """QEMU's options for the CPUs."""
    cpu, threads = machine.cpu, machine.threads_per_core
    if isinstance(cpu, RiscvCpu):
        return ["-smp", str(cpus), "-cpu", cpu.qemu]
    if isinstance(cpu, ArmCpu):
        # A tick of QEMU's counter is then a cycle, which the plugin scales.
        return ["-smp", str(cpus), "-cpu", f"{cpu.qemu},cntfrq={10**9}"]
    identity = f"family={cpu.family},model={cpu.model},stepping={cpu.stepping},model-id={cpu.brand}"
    cores = -(-cpus // threads)
    line = ["-cpu", f"{cpu.qemu},{identity},level=0x16,-hypervisor,check=off"]
    line += ["-smp", f"{cpus},sockets=1,cores={cores},threads={threads},maxcpus={cores * threads}"]
    return line


def kernel_options(machine: Machine, cpus: int) -> list[str]:
    if isinstance(machine.cpu, X86Cpu):
        return [*_X86_BOOT, f"possible_cpus={cpus}"]
    return [*(_ARM_BOOT if isinstance(machine.cpu, ArmCpu) else _RISCV_BOOT)]


def plugin_arguments(machine: Machine, **more: int) -> str:
    words = [f"{name}={value}" for name, value in (model_parameters(machine) | more).items()]
    for each in fitting.fitted(machine):
        numbers = "".join(f":{name}={value}" for name, value in each.parameters.items())
        words.append(f"{each.socket}={each.part.name}{numbers}")
    return ",".join(words)


def _board(machine: Machine, tree: int) -> list[str]:
    if isinstance(machine.cpu, X86Cpu):
        return ["-machine", "microvm,acpi=off,pit=off,pic=off,rtc=on,ioapic2=off"]
    board = "virt,gic-version=3" if isinstance(machine.cpu, ArmCpu) else "virt"
    return ["-machine", board, "-dtb", f"/proc/self/fd/{tree}"]


def _accelerator(cpus: int) -> list[str]:
    if cpus == 1:
        return ["-accel", "tcg,tb-size=192", "-icount", "shift=0,sleep=off"]
    # -icount would put all vCPUs in one thread, where QEMU gives plugins the wrong vCPU index.
    return ["-accel", "tcg,tb-size=192,thread=multi"]


def command(
    machine: Machine,
    *,
    kernel: Path,
    plugin: Path,
    initramfs: Path,
    console: Path,
    channel: int,
    tree: int,
    seed: int,
    cpus: int,
    boot: Sequence[str],
) -> list[str]:
    """The first three paths are outputs of recipes.

    QEMU inherits `channel`, a socket, and `tree`, a file that holds `device_tree()`.
    """
    seed %= 2**64
    arguments = plugin_arguments(machine, seed=seed, channel=channel)
    line = [f"qemu-system-{machine.arch}", "-nodefaults", "-no-user-config", "-no-reboot"]
    line += [*_board(machine, tree), *processor(machine, cpus), *_accelerator(cpus)]
    line += ["-display", "none", "-m", str(machine.memory.size_mib)]
    line += ["-seed", str(seed), "-rtc", "clock=vm,base=2025-01-01"]
    line += ["-chardev", "file,id=console,path=/run/console,append=on"]
    line += ["-serial", "chardev:console", "-plugin", f"/run/plugin/twin.so,{arguments}"]
    line += ["-kernel", "/run/kernel/image", "-initrd", "/run/initramfs/initramfs"]
    line += ["-append", " ".join([*kernel_options(machine, cpus), *boot])]
    return root.command(
        line,
        read={"/run/kernel": kernel, "/run/plugin": plugin, "/run/initramfs": initramfs},
        write={"/run/console": console},
    )
