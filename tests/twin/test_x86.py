# SPDX-License-Identifier: MIT
"""What a guest program can see of the x86-64 model."""

import pytest

pytestmark = pytest.mark.twin

FORMS = [
    *("base", "disp8", "disp32", "index", "no-base", "rex-base", "r12", "r13-r12", "rsp"),
    *("rip", "absolute", "fs", "gs", "addr32", "idle-rex", "eip", "last-byte"),
]
PREFETCHERS = {"stream": "l2", "adjacent": "l2", "next-line": "l1d", "stride": "l1d"}


@pytest.fixture(scope="module")
def after(twin, readings):
    return readings(twin, "instructions")


@pytest.mark.parametrize("instruction", ["clflush", "clflushopt", "clwb"])
def test_a_flush_evicts_its_line_in_every_addressing_form(after, instruction):
    found = {form: after.level(f"{instruction}.{form}") for form in FORMS}
    assert found == dict.fromkeys(FORMS, "memory")
    assert after.level(f"neighbour.{instruction}") == "l1d"


@pytest.mark.parametrize(
    ("name", "level"),
    [
        ("clflush.first-mapping", "memory"),
        ("clflush.second-mapping", "memory"),
        ("remapped", "l1d"),
        ("prefetcht0", "l1d"),
        ("prefetcht1", "l2"),
        ("prefetcht2", "l2"),
        ("prefetchnta", "l1d"),
        ("prefetchw", "l1d"),
        ("mov", "l1d"),
        ("movnti", "memory"),
        ("movntdq", "memory"),
        ("movntps", "memory"),
        ("vmovntdq", "memory"),
        ("vmovntps", "memory"),
        ("sfence", "l1d"),
        ("split-load", "l1d"),
        ("unsplit-load", "memory"),
        ("l1d-flush", "l2"),
        ("l1d-no-flush", "l1d"),
    ],
)
def test_where_a_line_is_left(after, name, level):
    assert after.level(name) == level


def test_privileged_instructions_do_nothing_for_a_user(after):
    assert after.level("user-wbinvd") != "memory"
    assert after["faulted-rdmsr"] == 77


@pytest.mark.parametrize("mask", [0, 1, 2, 4, 8, 15])
def test_each_bit_of_msr_1a4_stops_its_own_prefetcher(twin, readings, mask):
    found = readings(twin, f"prefetchers {mask}")
    assert found["mask"] == mask
    assert {name: found.level(name) for name in PREFETCHERS} == {
        name: "memory" if mask >> bit & 1 else level
        for bit, (name, level) in enumerate(PREFETCHERS.items())
    }


def test_the_guest_sees_the_machine_file(new_twin, machine, guest_programs, readings):
    """With other values than the shipped ones, some of which are also QEMU's."""
    fields = machine.model_dump()
    fields["l1d"] |= {"size_kib": 48, "ways": 12}
    fields["l2"] |= {"size_kib": 512, "ways": 8}
    fields["cpu"] |= {"mhz": 1500}
    fields["flush"] |= {"clwb_evicts": False}
    other = type(machine).model_validate(fields)
    with new_twin(other) as host:
        caches = host.run(
            "cd /sys/devices/system/cpu/cpu0/cache; for i in 0 2 3; do "
            "cat index$i/size index$i/ways_of_associativity index$i/number_of_sets; done",
            timeout=60,
        )
        lines = host.run("cat /proc/cpuinfo", timeout=60).stdout.decode().strip().splitlines()
        host.install([guest_programs])
        after = readings(host, "instructions")
    assert caches.stdout.decode().split() == [
        str(value)
        for cache in (other.l1d, other.l2, other.llc)
        for value in (f"{cache.size_kib}K", cache.ways, cache.sets)
    ]
    cpu = {key.strip(): value.strip() for key, value in (line.split(":", 1) for line in lines)}
    assert (cpu["cpu family"], cpu["model"], cpu["cpu MHz"]) == ("6", str(0x8E), "1500.000")
    assert cpu["model name"] == machine.cpu.brand
    assert "flush_l1d" in cpu["flags"]
    assert "hypervisor" not in cpu["flags"]
    assert "meltdown" not in cpu["bugs"]
    assert (after.level("clwb.base"), after.level("clflush.base")) == ("l1d", "memory")
