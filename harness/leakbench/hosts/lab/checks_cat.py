# SPDX-License-Identifier: MIT
"""Whether a host can partition its last-level cache.

The flag cat_l3 describes the processor. Linux leaves it set when it turns CAT off.
"""

import re
from itertools import takewhile

from leakbench.catalog.manifests import Defense
from leakbench.hosts.lab.survey import Survey
from leakbench.preflight import Check

_SKYLAKE_SERVER = ("GenuineIntel", 6, 0x55)
# These have CAT, and no CPUID flag for it.
_HASWELL_WITH_CAT = re.compile(r"E5-26(08L|18L|28L|48L|58A?) v3")


def _rdt_options(cmdline: str) -> set[str]:
    words = takewhile(lambda word: word != "--", cmdline.split())
    return {option for word in words if word.startswith("rdt=") for option in word[4:].split(",")}


def allocation(survey: Survey) -> Check:
    """What rules out every defense that needs CAT."""
    if levels := {name: each for name, each in survey.cat.items() if name.startswith("L3")}:
        each = next(iter(levels.values()))
        sizes = f"{each.mask_bits}-bit mask, {each.classes} classes, {each.domains} domains"
        return Check("CAT", f"{' and '.join(levels)}: {sizes}")
    flagged = "cat_l3" in survey.cpu_flags
    skylake = (survey.cpu_vendor, survey.cpu_family, survey.cpu_model) == _SKYLAKE_SERVER
    options = _rdt_options(survey.cmdline)
    if not flagged and not _HASWELL_WITH_CAT.search(survey.cpu_name):
        only = ", only for L2" if "L2" in survey.cat or "cat_l2" in survey.cpu_flags else ""
        fix = "To partition the last-level cache, use a physical Xeon whose flags include cat_l3."
        if skylake and "l3cat" not in options:
            fix += " Add the boot parameter rdt=l3cat there, if it is of this model."
        return Check("CAT", f"none for L3{only}", fix)
    # l3cat beats !l3cat in any order, except on Haswell, which Linux then never probes.
    if not (flagged and "l3cat" in options):
        if skylake:
            fix = "Add the boot parameter rdt=l3cat."
            return Check("CAT", "off by default on this model", fix)
        if "!l3cat" in options:
            return Check("CAT", "turned off at boot", "Remove !l3cat from the boot parameter rdt.")
    if survey.resctrl == "mounted":
        found = "the processor has it for L3, but resctrl is mounted without it"
        return Check("CAT", found, "See why the kernel left it off: dmesg | grep -i resctrl")
    if survey.resctrl == "unknown":
        return Check("CAT", "the processor has it for L3; whether the kernel does is not known")
    return Check("CAT", "L3; resctrl is not mounted")


def uses_resctrl(defense: Defense) -> bool:
    return "cat" in defense.needs and any(each.name == "resctrl" for each in defense.settings)


def through_resctrl(survey: Survey) -> Check:
    """The same, and what rules out resctrl alone: a kernel patch can do without it."""
    if (check := allocation(survey)).fix:
        return check
    if survey.resctrl == "absent":
        fix = "Boot a kernel with CONFIG_X86_CPU_RESCTRL."
        return Check("CAT", "the processor has it for L3, but the kernel has no resctrl", fix)
    if survey.resctrl == "elsewhere":
        return Check("CAT", "resctrl is mounted elsewhere", "Mount it at /sys/fs/resctrl.")
    return check
