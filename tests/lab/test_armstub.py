# SPDX-License-Identifier: MIT
"""The Pi 4's boot stub on QEMU's raspi4b, with this file in the part of the firmware.

QEMU ignores writes to ACTLR and the Cortex-A72's own registers, so each core is single-stepped,
and the source register of each MSR instruction is read.
"""

import struct
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import pytest

from leakbench.build import root
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe
from leakbench.hosts.lab import armstub

pytestmark = pytest.mark.toolchain

CORES = range(4)
SPIN_TABLE, HEADER = 0xD8, 0xF0
KERNEL, DEVICE_TREE = 0x20_0000, 0x2EFF_2000
STEPS = 200
XZR = 31
WFE, NOP, HALT = 0xD503205F, 0xD503201F, 0x14000000  # the last is `b .`
GATES = ("ACTLR_EL3", "ACTLR_EL2")
# MSR instructions, less their source register.
MSR = {
    0xD51E1020: "ACTLR_EL3",
    0xD51C1020: "ACTLR_EL2",
    0xD519F220: "CPUECTLR_EL1",
    0xD519B040: "L2CTLR_EL1",
    0xD51BE000: "CNTFRQ_EL0",
    0xD51E1100: "SCR_EL3",
}
# In place of Linux. A GIC ignores non-secure writes to whatever is still secure.
PROBE = """
    .rept 4                 // an entry point for each core
    b 1f
    .endr
1:  ldr x0, =0xff841000
    ldr x1, =0xff842000
    mov w2, #-1
    ldr w3, [x0, #4]
    and x3, x3, #0x1f
    add x4, x0, #0x100
2:  str w2, [x4, x3, lsl #2]
    ldr w5, [x4, x3, lsl #2]
    and w2, w2, w5          // w2: all ones if every interrupt can be enabled
    subs x3, x3, #1
    b.ge 2b
    mov w3, #0xf0
    str w3, [x1, #4]
    ldr w3, [x1, #4]        // w3: the priority mask
    b .
"""


@dataclass
class State:
    x: tuple[int, ...]
    pc: int
    pstate: int


class Board:
    """A client for QEMU's gdbstub. Only the core that is being stepped runs."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies
        self.written: list[dict[str, int]] = [{} for _ in CORES]

    def _ask(self, packet: str) -> str:
        self._requests.write(f"+${packet}#{sum(packet.encode()) % 256:02x}".encode())
        self._requests.flush()
        reply = b""
        while reply[-3:-2] != b"#":
            byte = self._replies.read(1)
            assert byte, "QEMU has ended"
            reply += byte
        return reply[reply.index(b"$") + 1 : -3].decode()

    def write(self, address: int, data: bytes) -> None:
        assert self._ask(f"M{address:x},{len(data):x}:{data.hex()}") == "OK"

    def state(self, core: int) -> State:
        assert self._ask(f"Hg{core + 1}") == "OK"
        *x, _, pc, pstate = struct.unpack_from("<33QI", bytes.fromhex(self._ask("g")))
        return State((*x, 0), pc, pstate)

    def step(self, core: int, before: State) -> State:
        (instruction,) = struct.unpack("<I", bytes.fromhex(self._ask(f"m{before.pc:x},4")))
        if instruction == WFE:  # no other core runs to end the wait, which may always end early
            self.write(before.pc, struct.pack("<I", NOP))
        self._ask(f"vCont;s:{core + 1}")
        if name := MSR.get(instruction & ~XZR):
            self.written[core][name] = before.x[instruction & XZR]
        return self.state(core)

    def run(self, core: int, until: Callable[[int], bool]) -> State | None:
        """The first state whose program counter satisfies `until`, if the core gets there."""
        state = self.state(core)
        for _ in range(STEPS):
            state = self.step(core, state)
            if until(state.pc):
                return state
        return None


@dataclass
class Core:
    left_unreleased: bool
    entry: State
    probed: State
    written: dict[str, int]


@contextmanager
def powered_on() -> Iterator[Board]:
    root.require(["qemu-system-arm/backports"])
    line = ["timeout", "60", "qemu-system-aarch64", "-M", "raspi4b", "-accel", "tcg"]
    line += ["-nodefaults", "-display", "none", "-S", "-gdb", "stdio"]
    line += ["-global", "arm_gic.has-security-extensions=on"]  # as on the real GIC-400
    with subprocess.Popen(
        root.command(line), stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as qemu:
        assert qemu.stdin and qemu.stdout
        try:
            yield Board(qemu.stdin, qemu.stdout)
        finally:
            qemu.kill()


def probe() -> bytes:
    arch = ARCHES["aarch64"]
    script = f"{arch.prefix}as -o probe.o <<'END'{PROBE}END\n"
    script += f"{arch.prefix}objcopy -O binary probe.o /run/out/probe.bin"
    recipe = Recipe("armstub-probe", script, packages=arch.compiler_packages)
    return (recipe.ensure() / "probe.bin").read_bytes()


def entry_point(core: int) -> int:
    return KERNEL + 4 * core


def in_kernel(pc: int) -> bool:
    return pc >= KERNEL


def boot(stub: bytes) -> list[Core]:
    kernel = probe()
    end = KERNEL + kernel.index(struct.pack("<I", HALT))
    cores = []
    with powered_on() as board:
        board.write(0, stub)
        board.write(HEADER, struct.pack("<QII", 0, DEVICE_TREE, KERNEL))
        board.write(KERNEL, kernel)
        for core in CORES:
            entry = unreleased = board.run(core, in_kernel)
            if not entry:
                board.write(SPIN_TABLE + 8 * core, struct.pack("<Q", entry_point(core)))
                entry = board.run(core, in_kernel)
            assert entry, f"core {core} never leaves the stub"
            probed = board.run(core, lambda pc: pc == end)
            assert probed, f"core {core} faults in the probe"
            cores.append(Core(bool(unreleased), entry, probed, board.written[core]))
    return cores


def closed(core: Core) -> list[str]:
    """The levels to which the kernel's write to CPUACTLR_EL1 would trap."""
    return [name for name in GATES if not core.written.get(name, 0) & 1]


@pytest.fixture(scope="module")
def stub() -> bytes:
    return (armstub.recipe().ensure() / "armstub.bin").read_bytes()


@pytest.fixture(scope="module")
def cores(stub: bytes) -> list[Core]:
    return boot(stub)


def test_the_firmware_finds_its_header(stub: bytes) -> None:
    assert struct.unpack_from("<II", stub, HEADER) == (0x5AFE570B, 0)
    assert len(stub) <= 0x1000  # all that the device tree keeps Linux out of


def test_every_core_opens_the_prefetch_controls(cores: list[Core]) -> None:
    assert [closed(core) for core in cores] == [[]] * 4


def test_core_0_boots_and_the_others_wait_for_their_own_slot(cores: list[Core]) -> None:
    assert [core.left_unreleased for core in cores] == [True, False, False, False]
    assert [core.entry.pc for core in cores] == [entry_point(core) for core in CORES]
    assert [core.entry.x[:4] for core in cores] == [(DEVICE_TREE, 0, 0, 0), *[(0, 0, 0, 0)] * 3]


def test_every_core_arrives_as_linux_requires(cores: list[Core]) -> None:
    for core in cores:
        assert core.entry.pstate & 0x3FF == 0x3C9  # EL2, interrupts masked
        assert core.written["SCR_EL3"] & 0x507 == 0x501  # non-secure, HVC, no interrupts to EL3
        assert core.written["CPUECTLR_EL1"] & 0x40  # SMPEN
        assert core.written["L2CTLR_EL1"] & 0x27 == 0x22
        assert core.written["CNTFRQ_EL0"] == 54_000_000


def test_every_interrupt_is_handed_to_linux(cores: list[Core]) -> None:
    assert [core.probed.x[2:4] for core in cores] == [(0xFFFF_FFFF, 0xF0)] * 4


@pytest.mark.parametrize("gate", GATES)
def test_a_stub_that_omits_one_write_is_noticed(gate: str, tmp_path: Path) -> None:
    recipe = armstub.recipe()
    lines = recipe.mounts["/run/in/armstub.S"].read_text().splitlines(keepends=True)
    faulty = tmp_path / "armstub.S"
    faulty.write_text("".join(line for line in lines if f"set\t{gate}," not in line))
    built = replace(recipe, inputs={"armstub.S": faulty}).ensure()
    assert [closed(core) for core in boot((built / "armstub.bin").read_bytes())] == [[gate]] * 4
