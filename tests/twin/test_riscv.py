# SPDX-License-Identifier: MIT
"""What a kernel, and a program, can see of the RISC-V model."""

from pathlib import Path

import pytest

from leakbench import paths
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe
from leakbench.catalog.overlay import overlaid
from leakbench.errors import BadInput
from leakbench.hosts.base import HostLost
from leakbench.hosts.twin import builds
from leakbench.hosts.twin.host import TwinHost

pytestmark = [
    pytest.mark.twin,
    pytest.mark.parametrize("machine_name", ["rocket"], scope="module"),
]

ILLEGAL = 2


def altered(machine, **changes):
    return type(machine).model_validate(machine.model_dump() | changes)


@pytest.fixture(scope="module")
def plain(machine):
    """The same machine without FASe."""
    sources = {"assumed": ["threads_per_core", "cpu", "l1d", "memory", "cost", "noise"]}
    return altered(machine, fase=None, mechanisms=["cache", "l1d"], sources=sources)


@pytest.fixture(scope="module")
def run_bare(readings, tmp_path_factory):
    arch = ARCHES["riscv64"]
    script = (
        f"{arch.cc} {builds.CFLAGS} -Werror -ffreestanding -nostdlib -static -no-pie -fno-pie "
        "-mcmodel=medany -mno-relax -Wl,-N,--build-id=none -T /run/in/bare/riscv64.ld "
        "-I/run/in /run/in/bare/riscv64.c -o /run/out/image"
    )
    inputs = {"bare": Path(__file__).with_name("bare"), "agent": builds.sources() / "agent"}
    image = Recipe("twin-test-bare", script, inputs, arch.compiler_packages)

    def run(machine):
        quiet = altered(machine, noise=dict.fromkeys(machine.noise.model_dump(), 0))
        console = tmp_path_factory.mktemp("bare") / "console.log"
        with TwinHost(quiet, kernel=image, seed=1, console=console, boot_timeout=30) as host:
            return readings(host, "")

    return run


@pytest.fixture(scope="module")
def lru(machine):
    """Under random replacement, no count of lines is certain."""
    return overlaid(machine, {"l1d": {"replacement": "lru"}}, "test")


@pytest.fixture(scope="module")
def kernel(run_bare, lru):
    return run_bare(lru)


@pytest.fixture(scope="module")
def guest_programs():
    """The programs of the other machines need a flush instruction."""
    arch = ARCHES["riscv64"]
    script = f"""mkdir -p /run/out/usr/bin
{arch.cc} {builds.CFLAGS} -Werror -static -I/run/in/lib /run/in/guest/timing.c \\
    -o /run/out/usr/bin/timing
"""
    inputs = {
        "guest": Path(__file__).with_name("guest") / arch.name,
        "lib": paths.shipped() / "attacks" / "lib",
    }
    return Recipe("twin-test-programs", script, inputs, arch.compiler_packages).ensure()


@pytest.fixture(scope="module")
def program(twin, readings):
    return readings(twin, "timing")


def under(prefix, found):
    return {name.removeprefix(prefix): found[name] for name in found if name.startswith(prefix)}


def test_scflush_is_for_the_kernel_and_scf_for_everyone(kernel):
    illegal = dict.fromkeys(["scflush.user", "scflush.mode3", "next-csr"], ILLEGAL)
    assert under("trap.", kernel) == {"scflush": 0, "scf": 0, "scf.user": 0, **illegal}


def test_without_fase_both_trap(run_bare, plain):
    assert set(under("trap.", run_bare(plain)).values()) == {ILLEGAL}


def test_every_csr_instruction_reads_and_writes_the_one_bit(kernel):
    expected = dict.fromkeys(["csrrw", "csrrs", "csrrsi", "swap"], (0, 1))
    expected |= dict.fromkeys(["csrrw.even", "csrrc", "csrrwi", "csrrci"], (1, 0))
    expected["csrrc.even"] = (1, 1)
    assert {name: divmod(bits, 2) for name, bits in under("scf.", kernel).items()} == expected


@pytest.mark.parametrize(
    ("mode", "walks", "old", "new"),
    [
        ("naive", True, "memory", "memory"),
        ("llsf", True, "memory", "l1d"),
        ("clsf.marked", True, "memory", "l1d"),
        ("clsf.unmarked", False, "l1d", "l1d"),
    ],
)
def test_what_a_flush_costs_and_leaves(kernel, machine, mode, walks, old, new):
    cycles = {name: time - kernel["nothing"] for name, time in under(f"{mode}.", kernel).items()}
    assert cycles == {
        "flush": walks * machine.l1d.sets * machine.l1d.ways * machine.fase.visit,
        "old": getattr(machine, old).latency - 1,
        "new": getattr(machine, new).latency - 1,
    }


def test_a_flush_pays_for_each_dirty_line(kernel, machine):
    assert kernel["dirty.flush"] - kernel["naive.flush"] == 100 * machine.fase.writeback


def test_the_counters_agree_and_show_stalls(kernel, machine):
    assert kernel["cycles"] > 1000 * (kernel["naive.flush"] - kernel["nothing"])
    rate = machine.cpu.counter_mhz / machine.cpu.mhz
    assert kernel["ticks"] == pytest.approx(kernel["cycles"] * rate, abs=3)


def test_a_deadline_counts_in_modelled_time(kernel):
    assert kernel["timer.late"] < 100


def test_a_second_cpu_is_refused(new_twin):
    with pytest.raises(BadInput, match="rocket has 1 CPU, not 2"):
        new_twin(cpus=2)


def test_a_program_sees_eight_ways_and_then_memory(new_twin, lru, guest_programs, readings):
    with new_twin(lru) as host:
        host.install([guest_programs])
        *hits, miss = under("rivals.", readings(host, "timing")).values()
    assert hits == [hits[0]] * lru.l1d.ways
    assert miss - hits[0] == pytest.approx(lru.memory.latency - lru.l1d.latency, abs=1)


def test_sleep_passes_on_both_clocks(program, machine):
    assert 100e6 <= program["sleep.ns"] < 102e6
    assert program["sleep.cycles"] == pytest.approx(machine.cpu.mhz * 1e5, rel=0.02)


def test_the_timer_is_unsupported_where_linux_forbids_it(twin):
    setting = "/proc/sys/kernel/perf_user_access"
    done = twin.run(f"echo 1 >{setting}; timing; echo $?; echo 2 >{setting}", timeout=60)
    assert done.stdout == b"77\n"
    assert b"kernel.perf_user_access=2" in done.stderr


def test_linux_sees_the_l1d_and_no_other_cache(twin, machine):
    done = twin.run(
        "cd /sys/devices/system/cpu/cpu0/cache; for i in index*; do "
        "cat $i/level $i/type $i/size $i/ways_of_associativity $i/number_of_sets; done",
        timeout=60,
    )
    l1d = machine.l1d
    assert done.stdout.decode().split() == f"1 Data {l1d.size_kib}K {l1d.ways} {l1d.sets}".split()


def test_linux_boots_without_fase_and_is_not_told_of_it(twin, new_twin, plain):
    ask = "cat /sys/firmware/devicetree/base/cpus/cpu@0/riscv,isa-extensions"
    with new_twin(plain) as other:
        fewer, more = (set(host.run(ask, timeout=60).stdout.split(b"\0")) for host in (other, twin))
    assert more - fewer == {b"xfase"}


def test_the_seed_decides_every_byte(new_twin, guest_programs, readings):
    def timing(seed):
        with new_twin(seed=seed) as host:
            host.install([guest_programs])
            return readings(host, "timing")

    first, again, other = timing(7), timing(7), timing(8)
    assert first == again
    assert first["random"] != other["random"]


def test_a_panic_ends_the_twin(new_twin):
    with pytest.raises(HostLost, match="stopped while booting: Kernel panic"):
        new_twin(boot=["rdinit=/missing", "init=/missing"], boot_timeout=60).open()
