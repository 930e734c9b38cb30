# SPDX-License-Identifier: MIT
"""Whether a host's prefetchers can be turned off."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from leakbench import paths
from leakbench.formats.cpuinfo import number
from leakbench.hosts.lab.hostfile import HostFile
from leakbench.hosts.lab.survey import Survey
from leakbench.preflight import Check

_TABLES = "defenses/*/*/models.h"
_DEFENSE = re.compile(r"^\t(\w+) = \d+,", re.M)  # in the table's enum, a bit for each
_ROW = re.compile(r'\{ (\w+), (\w+), (\w+), (\w+), (\w+), "(\w+)" \}')
_VENDORS = {"INTEL": "GenuineIntel", "AMD": "AuthenticAMD", "ARM": "Arm"}
_REGISTERS = {"GenuineIntel": "MSR 0x1a4", "AuthenticAMD": "MSR 0xc0000108", "Arm": "CPUACTLR_EL1"}
_SHARED = "the LLC and XPT prefetchers stay on unless the firmware turns them off"
_DATA_DEPENDENT = "the data-dependent prefetcher needs another register"
_REMAINING = dict.fromkeys(("SKYLAKE_X", "ICELAKE_X", "ICELAKE_D"), _SHARED)
_REMAINING |= dict.fromkeys(("RAPTORLAKE", "RAPTORLAKE_S"), _DATA_DEPENDENT)
_MSR_ACTLR = {"ACTLR_EL3": 0xD51E1020, "ACTLR_EL2": 0xD51C1020}  # less the source register
_XZR = 31
_STUB_FIX = "Remove `armstub` from the host file, and leakbench uses its own."


@dataclass(frozen=True)
class Model:
    vendor: str
    family: int
    model: int | None  # None stands for the whole family
    mask: int
    defenses: tuple[str, ...]  # those that can drive it
    name: str


def _rows(table: str) -> Iterator[Model]:
    """A row names one of the table's defenses, in capitals. Any other word stands for them all."""
    names = {word: word.lower().replace("_", "-") for word in _DEFENSE.findall(table)}
    for vendor, family, model, mask, users, name in _ROW.findall(table):
        defenses = (names[users],) if users in names else tuple(sorted(names.values()))
        yield Model(
            _VENDORS[vendor], int(family, 0), number(model, 0), int(mask, 0), defenses, name
        )


MODELS = [row for path in sorted(paths.shipped().glob(_TABLES)) for row in _rows(path.read_text())]
_DEFENSES = {name for row in MODELS for name in row.defenses}
# Those that know each kind of core, and need no mask from the table.
_PER_CORE = {name for row in MODELS if not row.mask for name in row.defenses}


def _model(survey: Survey) -> Model | None:
    family = (survey.cpu_vendor, survey.cpu_family)
    rows = (row for row in MODELS if (row.vendor, row.family) == family)
    return next((row for row in rows if row.model in (None, survey.cpu_model)), None)


def _drivers(model: Model, survey: Survey) -> list[str]:
    """A mask is the same for every core, and a hybrid part has two kinds."""
    hybrid = bool(survey.topology.efficient)
    return [name for name in model.defenses if name in _PER_CORE or not hybrid]


def unfit_defenses(survey: Survey) -> list[str]:
    """Where the register is known, the defenses that cannot drive it."""
    model = _model(survey)
    return sorted(_DEFENSES - {*_drivers(model, survey)}) if model else []


def takes_stub(survey: Survey) -> bool:
    """Whether it is a Pi 4 whose firmware starts the kernel itself."""
    return survey.loader == "tryboot" and survey.cpu_name == "Cortex-A72"


def boot_stub(host: HostFile) -> Check:
    """Unless the stub opens CPUACTLR_EL1 to the kernel, a write to it hangs the Pi."""
    if not host.armstub:
        return Check("Boot stub", "leakbench's own, for trial boots")
    try:
        code = host.armstub.read_bytes()
    except OSError as error:
        found = f"cannot read {host.armstub}: {error.strerror}"
        return Check("Boot stub", found, _STUB_FIX, "reboot")
    words = {word for (word,) in struct.iter_unpack("<I", code[: len(code) // 4 * 4])}
    for name, opcode in _MSR_ACTLR.items():
        if words.isdisjoint(range(opcode, opcode + _XZR)):
            return Check("Boot stub", f"{host.armstub} never sets {name}", _STUB_FIX, "reboot")
    return Check("Boot stub", f"{host.armstub} writes ACTLR_EL3 and ACTLR_EL2")


def control(survey: Survey, host: HostFile) -> Check:
    what, model = "Prefetch control", _model(survey)
    if not model:
        fix = "Use an Intel Core up to Meteor Lake or Xeon up to Ice Lake, a Pi 4, or the twin."
        return Check(what, f"no known register on {survey.cpu_description}", fix)
    register = _REGISTERS[model.vendor] if model.mask else "the prefetch control"
    only = f", only for {_drivers(model, survey)[0]}" if unfit_defenses(survey) else ""
    if host.twin:
        return Check(what, f"{register}, modelled{only}")
    if survey.virtual:
        return Check(what, f"the hypervisor owns {register}", "Use a physical machine or the twin.")
    if survey.arch == "aarch64":
        if not takes_stub(survey):
            found = f"only a Pi's firmware can be made to open {register} to the kernel"
            return Check(what, found, "Use a Pi 4 without U-Boot or UEFI, or the twin.")
        if (stub := boot_stub(host)).fix:
            return Check(what, f"{register} needs a modified boot stub", stub.fix)
    if model.vendor == "AuthenticAMD" and model.mask:
        # /proc/cpuinfo has no flag for it.
        return Check(what, f"{register}, if CPUID offers it; each defense checks before it runs")
    return Check(what, "; ".join(filter(None, [register + only, _REMAINING.get(model.name)])))


def msr_access(survey: Survey) -> Check:
    """Writes from user space. A kernel defense makes its own, so these are only warnings."""
    what = "MSR access"
    if survey.lockdown != "none":
        fix = "Turn Secure Boot off in the firmware, and remove any lockdown= boot parameter."
        return Check(what, f"kernel lockdown ({survey.lockdown}) forbids writes", fix)
    if not survey.msr_driver:
        fix = "Install the running kernel's modules, or boot one with CONFIG_X86_MSR."
        return Check(what, "no msr driver", fix)
    if not survey.msr_writes:
        fix = "Remove msr.allow_writes=off from the boot parameters and /etc/modprobe.d."
        return Check(what, "the msr driver refuses writes", fix)
    return Check(what, "allowed")
