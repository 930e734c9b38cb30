# SPDX-License-Identifier: MIT
"""Guests, split caches, and files that are not as the survey expects."""

import pytest

from leakbench.hosts.lab import checks, hygiene
from leakbench.hosts.lab.hostfile import HostFile

CPU = "sys/devices/system/cpu"
TREE = "sys/firmware/devicetree/base"
SMBIOS = "sys/firmware/dmi/tables/DMI"


def dmi(vendor, product):
    return {"sys/class/dmi/id/sys_vendor": vendor, "sys/class/dmi/id/product_name": product}


def smbios(extension):
    """A system structure with strings, then the BIOS structure."""
    system = bytes([1, 8, 1, 0, 1, 2, 0, 0]) + b"Maker\0Product\0\0"
    return {SMBIOS: system + bytes([0, 24, *[0] * 17, extension, *[0] * 4]) + b"\0\0"}


def check(tree, what, platform="intel", **fields):
    host = HostFile(ssh="spare", platform=platform, **fields)
    return next(each for each in checks.findings(tree.survey(), host) if each.what == what)


@pytest.mark.parametrize(
    ("files", "virtual"),
    [
        (dmi("Amazon EC2", "a1.medium"), True),
        (dmi("Amazon EC2", "a1.metal"), False),
        (dmi("Amazon EC2", "c8g.metal-24xl"), False),
        (dmi("OpenStack Foundation", "OpenStack Nova"), True),
        (dmi("Microsoft Corporation", "Virtual Machine"), True),
        (dmi("Microsoft Corporation", "Surface Pro X"), False),
        (dmi("Xen", "HVM domU"), True),
        (dmi("An unheard-of cloud", "small") | smbios(0x1C), True),
        (dmi("SolidRun", "HoneyComb") | smbios(0x0C), False),
        ({SMBIOS: smbios(0x1C)[SMBIOS][:30]}, False),
        ({SMBIOS: bytes([0, 18, *[0] * 16]) + b"an old BIOS: \x7f\x7f\0\0"}, False),
        ({SMBIOS: bytes([7, 0, 0, 0])}, False),
        ({f"{TREE}/hypervisor/compatible": b"some,hypervisor\0"}, True),
    ],
)
def test_arm_guests(pi, files, virtual):
    assert pi.write({TREE: None}).write(files).survey().virtual == virtual


def test_on_x86_the_smbios_bit_does_not_outvote_the_cpu(intel):
    assert not intel.write(smbios(0x1C)).survey().virtual


def test_a_cortex_a72_is_not_always_a_pi(pi):
    assert not check(pi, "CPU", "arm-rpi4").fix
    pi.write({TREE: None}).write(dmi("Amazon EC2", "a1.medium"))
    assert "Raspberry Pi" in check(pi, "CPU", "arm-rpi4").found
    assert check(pi, "CPU", "arm-rpi4").fix and check(pi, "Virtualisation", "arm-rpi4").fix
    assert not check(pi, "CPU", "arm-rpi4", twin="cortex-a72").fix


@pytest.mark.parametrize("source", ["hpet", "refined-jiffies", "pit"])
def test_a_constant_tsc_that_the_kernel_gave_up(intel, source):
    intel.write({"sys/devices/system/clocksource/clocksource0/current_clocksource": source})
    assert source in check(intel, "Timers").found and check(intel, "Timers").fix


def caches(tree, *groups):
    tree.cores(*([cpu] for group in groups for cpu in group))
    for group in groups:
        for cpu in group:
            shared = {0: cpu, 3: ",".join(map(str, group))}
            tree.write(
                {f"{CPU}/cpu{cpu}/cache/index{i}/shared_cpu_list": shared[i] for i in shared}
            )
    return tree


def chosen(tree, need, sibling=False):
    return hygiene.plan(tree.survey(), None, need_cpus=need, need_sibling=sibling).cpus


@pytest.mark.parametrize(
    ("groups", "need", "cpus"),
    [
        ([[0, 1, 2], [3, 4, 5]], 2, [1, 2]),
        ([[0, 1, 2], [3, 4, 5]], 3, [3, 4, 5]),
        ([[0, 1, 2], [3, 4]], 3, [0, 1, 2]),
        ([[0, 2, 4], [1, 3, 5]], 2, [1, 3]),
        ([[0, 1], [2, 3], [4, 5, 6]], 4, [1, 4, 5, 6]),
        ([[0], [1], [2], [3]], 2, [1, 2]),
    ],
)
def test_cpus_share_a_last_level_cache(tree, groups, need, cpus):
    assert chosen(caches(tree, *groups), need) == cpus


def test_whole_cores_share_one_too(intel):
    for group in ([0, 1, 4, 5], [2, 3, 6, 7]):
        shared = ",".join(map(str, group))
        intel.write({f"{CPU}/cpu{cpu}/cache/index3/shared_cpu_list": shared for cpu in group})
    assert chosen(intel, 2, sibling=True) == [1, 5]
    assert chosen(intel, 4, sibling=True) == [2, 3, 6, 7]


def test_too_many_for_one_cache_stay_in_one_package(tree):
    caches(tree, [0, 1], [2, 3], [4, 5], [6, 7])
    packages = enumerate([0, 0, 1, 1, 0, 0, 1, 1])
    tree.write({f"{CPU}/cpu{cpu}/topology/physical_package_id": id for cpu, id in packages})
    assert chosen(tree, 4) == [2, 3, 6, 7]


def test_a_choice_across_caches_is_warned_of(tree):
    caches(tree, [0, 1, 2], [3, 4, 5])
    assert not check(tree, "Topology", cpus=[4, 5]).fix
    across = check(tree, "Topology", cpus=[2, 3])
    assert "0-2 or 3-5" in across.fix and not across.blocks


def test_private_caches_say_nothing_of_the_last_level(tree):
    assert not check(caches(tree, [0], [1], [2]), "Topology", cpus=[1, 2]).fix


@pytest.mark.parametrize("revision", ["0012 0034", "", "r2p1"])
def test_a_revision_that_is_no_pis(tree, revision):
    tree.write({"proc/cpuinfo": f"CPU implementer : 0x41\nCPU part : 0xd03\nRevision : {revision}"})
    found = tree.survey()
    assert (found.cpu_name, found.board_revision) == ("Cortex-A53", None)


@pytest.mark.parametrize(
    "files",
    [
        {"proc/cpuinfo": "CPU part : 0xd08"},
        {"proc/cpuinfo": "CPU implementer : ARM\nCPU part : unknown"},
        {"proc/cpuinfo": "cpu family : ²\nmodel : 0x55"},
        {"proc/modules": "msr 1 0 - Live 0x0\n\ne1000e 1 0 - Live 0x0"},
        {f"{CPU}/online": "(null)"},
        {f"{CPU}/cpu1/topology/thread_siblings_list": "-1"},
        {f"{CPU}/cpu1/cache/index3/shared_cpu_list": "?"},
        {f"{CPU}/cpu1/cpu_capacity": "unknown"},
        {f"{CPU}/cpu0/cache/index3/size": "?", f"{CPU}/cpu0/cache/index3/level": "L3"},
        {"sys/fs/resctrl/info/L3/cbm_mask": "none", "sys/fs/resctrl/info/L3/num_closids": "?"},
    ],
)
def test_a_file_that_makes_no_sense_is_passed_over(intel, files):
    found = intel.write(files).survey()
    assert found.topology.online == list(range(8)) and not found.cat
    assert checks.findings(found, HostFile(ssh="spare", platform="intel"))
    assert chosen(intel, 2) == [1, 2]


def test_free_space_that_stat_cannot_tell(intel):
    intel.command("stat", "var/lib ? ?\nboot\nlib/modules 1000 4096")
    assert intel.survey().free_megabytes == {"/lib/modules": 4}


def test_a_throttle_reading_that_is_no_number():
    before, after = (f"get_throttled error\ncpu1/core_throttle_count {n}" for n in (1, 2))
    assert "rose from 1 to 2" in hygiene.throttled(before, after)
