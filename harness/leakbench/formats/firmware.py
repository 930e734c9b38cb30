# SPDX-License-Identifier: MIT
"""Whether a machine's firmware describes a guest. Arm has no hypervisor flag to ask."""

import re
from collections.abc import Callable

_TREE = "sys/firmware/devicetree/base"
_NAMES = (f"{_TREE}/compatible", "sys/class/dmi/id/sys_vendor", "sys/class/dmi/id/product_name")
_HYPERVISORS = ("sys/hypervisor/type", f"{_TREE}/hypervisor/compatible")
_GUEST = re.compile(
    rb"QEMU|KVM|VMware|Virtual|Parallels|dummy-virt|Google Compute|\b[Xx]en|OpenStack|KubeVirt"
    rb"|Bochs|BHYVE|Cloud Hypervisor"
)
# In the SMBIOS structure of type 0, the second byte of extended characteristics.
_EXTENSION, _VIRTUAL_MACHINE = 0x13, 0x10


def _smbios_says_guest(table: bytes) -> bool:
    """A structure is a type, a length, fields, then strings that end in two zero bytes."""
    while len(table) > _EXTENSION:
        kind, length = table[:2]
        if kind == 0:
            return length > _EXTENSION and bool(table[_EXTENSION] & _VIRTUAL_MACHINE)
        table = table[length:].partition(b"\0\0")[2]
    return False


def describes_guest(read: Callable[[str], bytes], *, has_cpu_flag: bool) -> bool:
    """`read` takes a path without its first slash, and gives no bytes for a missing file.

    `has_cpu_flag` is true on x86, whose flag is a better witness than the SMBIOS bit.
    """
    names = b"\n".join(map(read, _NAMES))
    if _GUEST.search(names) or any(read(path).strip() for path in _HYPERVISORS):
        return True
    # Amazon gives its physical machines the same vendor.
    if b"Amazon EC2" in names and b".metal" not in names:
        return True
    return not has_cpu_flag and _smbios_says_guest(read("sys/firmware/dmi/tables/DMI"))
