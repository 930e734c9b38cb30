# SPDX-License-Identifier: MIT
"""The device trees of QEMU's `virt` boards, from which Linux takes the caches that sysfs shows."""

import hashlib

from leakbench.catalog.fitting import provided
from leakbench.catalog.machines import LINE_BYTES, ArmCpu, Geometry, Machine, RiscvCpu
from leakbench.hosts.twin.devicetree import Node

_GIC, _CLOCK, _LLC, _PLIC, _RESET, _FIRST_HART = range(1, 7)  # phandles
_SHARED, _PRIVATE, _LEVEL_HIGH = 0, 1, 4  # of an Arm interrupt
_MACHINE_SOFTWARE, _MACHINE_TIMER, _SUPERVISOR_EXTERNAL, _MACHINE_EXTERNAL = 3, 7, 9, 11
_RV64GC = ("i", "m", "a", "f", "d", "c", "zicntr", "zicsr", "zifencei")


def arm(machine: Machine, cpu: ArmCpu, cpus: int, seed: int) -> Node:
    """QEMU adds the memory, PSCI and the boot parameters."""
    assert machine.llc
    core: Node = {
        "device_type": "cpu",
        "compatible": "arm,armv8",
        "enable-method": "psci",
        "next-level-cache": _LLC,
        **_cache("d-cache", machine.l1d),
        **_cache("i-cache", cpu.l1i),
    }
    return {
        "model": machine.summary,
        "compatible": "linux,dummy-virt",
        "#address-cells": 2,
        "#size-cells": 2,
        "interrupt-parent": _GIC,
        "chosen": _chosen(seed),
        "cpus": {
            "#address-cells": 1,
            "#size-cells": 0,
            **{f"cpu@{index:x}": {**core, "reg": index} for index in range(cpus)},
            "l2-cache": {
                "compatible": "cache",
                "cache-unified": b"",
                "cache-level": 2,
                "phandle": _LLC,
                **_cache("cache", machine.llc),
            },
        },
        "interrupt-controller@8000000": {
            "compatible": "arm,gic-v3",
            "interrupt-controller": b"",
            "#interrupt-cells": 3,
            "reg": [0, 0x8000000, 0, 0x10000, 0, 0x80A0000, 0, 0xF60000],
            "phandle": _GIC,
        },
        "timer": {
            "compatible": "arm,armv8-timer",
            "always-on": b"",
            "interrupts": [
                cell for line in (13, 14, 11, 10) for cell in (_PRIVATE, line, _LEVEL_HIGH)
            ],
        },
        "pmu": {"compatible": "arm,cortex-a72-pmu", "interrupts": [_PRIVATE, 7, _LEVEL_HIGH]},
        "clock": {
            "compatible": "fixed-clock",
            "#clock-cells": 0,
            "clock-frequency": 24_000_000,
            "phandle": _CLOCK,
        },
        "serial@9000000": {
            "compatible": "arm,pl011\0arm,primecell",
            "reg": [0, 0x9000000, 0, 0x1000],
            "interrupts": [_SHARED, 1, _LEVEL_HIGH],
            "clocks": [_CLOCK, _CLOCK],
            "clock-names": "uartclk\0apb_pclk",
        },
    }


def riscv(machine: Machine, cpu: RiscvCpu, seed: int, cpus: int = 1) -> Node:
    """QEMU adds the boot parameters."""
    controller: Node = {"interrupt-controller": b"", "#interrupt-cells": 1, "#address-cells": 0}

    def hart(index: int) -> Node:
        return {
            "device_type": "cpu",
            "compatible": "riscv",
            "reg": index,
            "mmu-type": "riscv,sv39",
            "riscv,isa": "rv64imafdc",  # for OpenSBI
            "riscv,isa-base": "rv64i",
            "riscv,isa-extensions": "\0".join(
                [*_RV64GC, *(["xfase"] if "fase" in provided(machine) else [])]
            ),
            **_cache("d-cache", machine.l1d),
            "interrupt-controller": {
                "compatible": "riscv,cpu-intc",
                **controller,
                "phandle": _FIRST_HART + index,
            },
        }

    def to_each_hart(*lines: int) -> list[int]:
        harts = range(_FIRST_HART, _FIRST_HART + cpus)
        return [cell for each in harts for line in lines for cell in (each, line)]

    return {
        "model": machine.summary,
        "compatible": "riscv-virtio",
        "#address-cells": 2,
        "#size-cells": 2,
        "chosen": _chosen(seed),
        "cpus": {
            "#address-cells": 1,
            "#size-cells": 0,
            "timebase-frequency": cpu.counter_mhz * 10**6,
            **{f"cpu@{index:x}": hart(index) for index in range(cpus)},
        },
        "memory@80000000": {
            "device_type": "memory",
            "reg": [0, 0x80000000, *divmod(machine.memory.size_mib << 20, 2**32)],
        },
        "timer@2000000": {
            "compatible": "sifive,clint0\0riscv,clint0",
            "reg": [0, 0x2000000, 0, 0x10000],
            "interrupts-extended": to_each_hart(_MACHINE_SOFTWARE, _MACHINE_TIMER),
        },
        "interrupt-controller@c000000": {
            "compatible": "sifive,plic-1.0.0\0riscv,plic0",
            **controller,
            "reg": [0, 0xC000000, 0, 0x600000],
            "riscv,ndev": 95,
            "interrupts-extended": to_each_hart(_MACHINE_EXTERNAL, _SUPERVISOR_EXTERNAL),
            "phandle": _PLIC,
        },
        "serial@10000000": {
            "compatible": "ns16550a",
            "reg": [0, 0x10000000, 0, 0x100],
            "clock-frequency": 3_686_400,
            "interrupts-extended": [_PLIC, 10],
        },
        # A panic reboots through these two, and so ends QEMU.
        "syscon@100000": {
            "compatible": "syscon",
            "reg": [0, 0x100000, 0, 0x1000],
            "phandle": _RESET,
        },
        "reboot": {"compatible": "syscon-reboot", "regmap": _RESET, "offset": 0, "value": 0x7777},
    }


def _chosen(seed: int) -> Node:
    return {"rng-seed": hashlib.sha512(str(seed).encode()).digest()}


def _cache(prefix: str, cache: Geometry) -> dict[str, int]:
    return {
        f"{prefix}-size": cache.size_kib * 1024,
        f"{prefix}-sets": cache.sets,
        f"{prefix}-line-size": LINE_BYTES,
    }
