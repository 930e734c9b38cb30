# SPDX-License-Identifier: MIT
"""Linux leaves the flag cat_l3 set when it turns CAT off, so the flag alone settles nothing."""

import pytest

from leakbench.hosts.lab import checks, survey
from leakbench.hosts.lab.hostfile import HostFile

HOST = HostFile(ssh="spare", platform="intel")
BROADWELL, SKYLAKE, HASWELL = 0x4F, 0x55, 0x3F
NO_RESCTRL = {"proc/filesystems": "nodev\tsysfs\n\text4"}
MOUNTED = {"proc/mounts": "resctrl /sys/fs/resctrl resctrl rw 0 0"}
ONLY_BANDWIDTH = MOUNTED | {"sys/fs/resctrl/schemata": "MB:0=100"}
WITH_L3 = MOUNTED | {
    "sys/fs/resctrl/schemata": "L3:0=7ff",
    "sys/fs/resctrl/info/L3/cbm_mask": "7ff",
    "sys/fs/resctrl/info/L3/num_closids": 16,
}


def xeon(model, cmdline="ro", flags="cat_l3", name="A Xeon"):
    return {
        "proc/cpuinfo": f"vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: {model}\n"
        f"model name\t: {name}\nflags\t\t: constant_tsc {flags}",
        "proc/cmdline": cmdline,
    }


def cat(found):
    return next(check for check in checks.findings(found, HOST) if check.what == "CAT")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (xeon(SKYLAKE), "Add the boot parameter rdt=l3cat"),
        (xeon(SKYLAKE) | ONLY_BANDWIDTH, "Add the boot parameter rdt=l3cat"),
        (xeon(SKYLAKE, "rdt=!l3cat"), "Add the boot parameter rdt=l3cat"),
        (xeon(SKYLAKE, "rdt=mba,l2cat"), "Add the boot parameter rdt=l3cat"),
        (xeon(SKYLAKE, "ro -- rdt=l3cat"), "Add the boot parameter rdt=l3cat"),
        (xeon(SKYLAKE, "rdt=l3cat", flags=""), "none for L3"),
        (xeon(BROADWELL, "rdt=mba rdt=cmt,!l3cat"), "Remove !l3cat"),
        (xeon(BROADWELL, "rdt=!l3cat", flags=""), "none for L3"),
        (xeon(BROADWELL) | ONLY_BANDWIDTH, "resctrl is mounted without it"),
        (xeon(BROADWELL) | MOUNTED, "resctrl is mounted without it"),
        (xeon(HASWELL, "rdt=l3cat,!l3cat", "", "Xeon E5-2618L v3"), "Remove !l3cat"),
    ],
)
def test_cat_that_is_off(intel, files, said):
    found = intel.write(files).survey()
    assert said in str(cat(found))
    assert said in checks.lacking(found, HOST)["cat"]


@pytest.mark.parametrize(
    "files",
    [
        xeon(BROADWELL),
        xeon(BROADWELL, "rdt=!l3cat,l3cat"),
        xeon(SKYLAKE, "rdt=l3cat"),
        xeon(SKYLAKE, "rdt=cmt,l3cat rdt=mba"),
        xeon(SKYLAKE) | WITH_L3,
    ],
)
def test_cat_that_is_on(intel, files):
    found = intel.write(files).survey()
    assert not cat(found).fix
    assert "cat" not in checks.lacking(found, HOST)
    assert checks.unfit_defenses(found, HOST) == {}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (NO_RESCTRL, "CONFIG_X86_CPU_RESCTRL"),
        ({"proc/mounts": "resctrl /mnt/rdt resctrl rw 0 0"}, "at /sys/fs/resctrl"),
    ],
)
def test_only_cat_partition_needs_resctrl(intel, files, said):
    found = intel.write(files).survey()
    assert said in cat(found).fix
    assert said in checks.unfit_defenses(found, HOST)["cat-partition"]
    assert "cat" not in checks.lacking(found, HOST)


def test_a_stored_survey_that_does_not_mention_resctrl(intel):
    stored = intel.survey().model_dump(exclude={"resctrl": True, "topology": {"llcs"}})
    check = cat(survey.Survey.model_validate(stored))
    assert "not known" in check.found and not check.fix


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (xeon(SKYLAKE), "off by default on this model; add the boot parameter rdt=l3cat"),
        (xeon(SKYLAKE, "rdt=!l3cat"), "add the boot parameter rdt=l3cat"),
        (xeon(SKYLAKE, flags=""), "found no L3 CAT"),
        (xeon(SKYLAKE, "rdt=l3cat") | NO_RESCTRL, "lacks CONFIG_X86_CPU_RESCTRL"),
        (xeon(BROADWELL) | NO_RESCTRL, "lacks CONFIG_X86_CPU_RESCTRL"),
        (xeon(BROADWELL), "dmesg"),
        (xeon(BROADWELL, "rdt=cmt,!l3cat"), "remove !l3cat"),
        (xeon(BROADWELL, "rdt=!l3cat", flags=""), "found no L3 CAT"),
        (xeon(HASWELL, "rdt=!l3cat", flags=""), "remove !l3cat"),
        (xeon(SKYLAKE) | {"sys/class/misc/catalyst/status": "on"}, "CATalyst"),
    ],
)
def test_cat_partition_names_the_cause(intel, why_no_cat, files, said):
    assert said in why_no_cat(cwd=intel.write(files).root).stdout


@pytest.fixture(scope="module")
def why_no_cat(compiled):
    """The diagnosis alone, which reads its files under the current folder."""
    return compiled(
        """
        #include <stdio.h>
        #define fopen(path, mode) fopen((path) + 1, mode)
        #include "cat-partition/mount.c"
        #undef fopen
        #include "cat-partition/resctrl.c"
        int main(void) { return puts(why_no_cat()) < 0; }
        """
    )
