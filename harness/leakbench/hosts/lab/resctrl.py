# SPDX-License-Identifier: MIT
"""What the resctrl file system says about cache allocation (CAT)."""

from typing import Literal

from pydantic import BaseModel

from leakbench.formats.cpuinfo import number
from leakbench.hosts.lab.survey_dump import Dump

_ROOT = "sys/fs/resctrl"

State = Literal["mounted", "elsewhere", "unmounted", "absent", "unknown"]


class Allocation(BaseModel):
    mask_bits: int
    classes: int
    domains: int


def read(dump: Dump) -> dict[str, Allocation]:
    """By resource: L2 or L3, or L3CODE and L3DATA where code and data are set apart."""
    lines = (line.partition(":") for line in dump.text(f"{_ROOT}/schemata").splitlines())
    domains = {resource.strip(): masks.count("=") for resource, _, masks in lines}
    return {
        resource: Allocation(
            mask_bits=ways.bit_count(),
            classes=number(dump.text(f"{_ROOT}/info/{resource}/num_closids")) or 0,
            domains=domains.get(resource, 0),
        )
        for resource, mask in dump.each(f"{_ROOT}/info/*/cbm_mask").items()
        if (ways := number(mask, 16))
    }


def state(dump: Dump) -> State:
    """Linux registers the file system only if it has turned on something for it to control."""
    mounts = map(str.split, dump.lines("proc/mounts"))
    points = [mount[1] for mount in mounts if mount[2:3] == ["resctrl"]]
    if f"/{_ROOT}" in points or dump.text(f"{_ROOT}/schemata"):
        return "mounted"
    if points:
        return "elsewhere"
    if known := dump.text("proc/filesystems").split():
        return "unmounted" if "resctrl" in known else "absent"
    return "unknown"
