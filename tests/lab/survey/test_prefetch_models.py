# SPDX-License-Identifier: MIT
"""The planner and prefetch-off read one table of processors."""

import re

import pytest

from leakbench import paths
from leakbench.catalog.index import Catalog
from leakbench.hosts.lab import checks, checks_prefetch
from leakbench.hosts.lab.hostfile import HostFile

HOST = HostFile(ssh="spare", platform="intel")
DEFENSES = paths.shipped() / "defenses"
CPUINFO = "vendor_id : {}\ncpu family : {}\nmodel : {}"
INTEL, AMD = "GenuineIntel", "AuthenticAMD"
ALDER_LAKE, ROCKET_LAKE, GOLDMONT, SKYLAKE_XEON = 0x97, 0xA7, 0x5C, 0x55
HYBRID, AMD_CONTROL = 1 << 15, 1 << 13


@pytest.fixture(scope="module")
def mask(compiled):
    """The mask that prefetchctl would use under a made-up CPUID, or None if it refuses."""
    program = compiled(
        r"""
        #include <cpuid.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        static char **given;
        static int cpuid(unsigned leaf, unsigned *a, unsigned *b, unsigned *c, unsigned *d)
        {
            *a = *b = *c = *d = atoi(given[leaf == 1 ? 2 : 3]);
            return 1;
        }
        #define __get_cpuid cpuid
        #define __get_cpuid_count(leaf, subleaf, ...) cpuid(leaf, __VA_ARGS__)
        #define __builtin_cpu_is(name) (strcasestr(given[1], name) != NULL)
        #include "prefetch-off/x86_64.h"
        int main(int argc, char **argv)
        {
            given = argv;
            return printf("%lu", find_control().mask) < 0;
        }
        """,
        only_on="x86_64",
    )

    def ask(vendor, family, model, features=AMD_CONTROL):
        base = min(family, 15)
        signature = (family - base) << 20 | model >> 4 << 16 | base << 8 | (model & 15) << 4
        done = program(vendor, str(signature), str(features))
        assert done.returncode in (0, 77)
        return None if done.returncode else int(done.stdout)

    return ask


def test_the_planner_admits_what_prefetch_off_can_drive(intel, mask):
    found = intel.survey()
    cpus = [(INTEL, 6, model) for model in range(256)]
    cpus += [(INTEL, 15, 0x55), (AMD, 6, 0x55), (AMD, 0x17, 1), (AMD, 0x19, 1), (AMD, 0x19, 0x61)]
    for cpu in cpus:
        found.cpu_vendor, found.cpu_family, found.cpu_model = cpu
        unfit = "prefetch-off" in checks_prefetch.unfit_defenses(found)
        refused = unfit or bool(checks_prefetch.control(found, HOST).fix)
        assert refused == (mask(*cpu) is None), cpu


def test_masks_and_the_parts_that_only_cpuid_tells_apart(mask):
    assert (mask(INTEL, 6, 0x8E), mask(INTEL, 6, ROCKET_LAKE)) == (0xF, 0xF)
    assert (mask(INTEL, 6, ALDER_LAKE), mask(INTEL, 6, ALDER_LAKE, HYBRID)) == (0x2F, None)
    assert (mask(AMD, 0x19, 1), mask(AMD, 0x19, 1, 0)) == (0x2F, None)


def test_the_table_says_what_the_kernel_code_knows():
    def rows(vendor, defense):
        models = checks_prefetch.MODELS
        return [row for row in models if row.vendor == vendor and defense in row.defenses]

    patches = "".join(path.read_text() for path in DEFENSES.glob("kernel/prefence/*/*.patch"))
    masks = {"core": 0xF, "mesh_xeon": 0xF, "cove": 0x2F}
    intel = dict(re.findall(r"X86_MATCH_VFM\(INTEL_(\w+), &(\w+)", patches))
    listed = {row.name: row.mask for row in rows(INTEL, "prefence") if row.family == 6}
    assert listed.keys() == intel.keys()
    assert all(mask == masks[intel[name]] for name, mask in listed.items() if mask)
    families = re.findall(r"X86_MATCH_VENDOR_FAM\(AMD, (\w+),", patches)
    assert [hex(row.family) for row in rows(AMD, "prefence")] == families
    module = (DEFENSES / "system/prefetch-off/module/cpuactlr.c").read_text()
    for defense, code in (("prefence", patches), ("prefetch-off", module)):
        named = set(re.findall(r"MIDR_((?:CORTEX|NEOVERSE)_\w+)", code))
        assert {row.name for row in rows("Arm", defense)} == named


@pytest.mark.parametrize(
    ("model", "files"), [(GOLDMONT, {}), (ALDER_LAKE, {"sys/devices/cpu_atom/cpus": "2-3"})]
)
def test_a_processor_that_only_one_defense_can_drive(intel, model, files):
    found = intel.write({"proc/cpuinfo": CPUINFO.format(INTEL, 6, model), **files}).survey()
    assert "prefetch-control" not in checks.lacking(found, HOST)
    assert set(checks.unfit_defenses(found, HOST)) == {"prefetch-off"}
    assert "only for prefence" in checks_prefetch.control(found, HOST).found


def test_the_check_names_the_prefetchers_that_stay_on(intel):
    found = intel.write({"proc/cpuinfo": CPUINFO.format(INTEL, 6, SKYLAKE_XEON)}).survey()
    assert "XPT prefetchers stay on" in checks_prefetch.control(found, HOST).found


@pytest.mark.parametrize("name", ["comet-lake", "haswell-ep"])
def test_a_twin_over_ssh_runs_prefence_and_flushblocker(intel, name):
    catalog, host = Catalog(), HostFile(ssh="spare", platform="intel", twin=name)
    cpu = catalog.machines[name].cpu
    intel.write({"proc/cpuinfo": CPUINFO.format(INTEL, cpu.family, cpu.model)})
    found = intel.write({"sys/class/dmi/id/sys_vendor": "QEMU"}).survey()
    for defense in ("prefence", "flushblocker", "prefetch-off"):
        assert not set(catalog.defenses[defense].needs) & set(checks.lacking(found, host))
        assert defense not in checks.unfit_defenses(found, host)
