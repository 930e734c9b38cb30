# SPDX-License-Identifier: MIT
"""Stand-ins for lab hosts: stock Debian installs under QEMU, with the twin's CPU."""

from guest.distribution import DEBIAN_12, DEBIAN_13, DEBIAN_13_ARM64
from guest.host import LabGuest

__all__ = ["DEBIAN_12", "DEBIAN_13", "DEBIAN_13_ARM64", "LabGuest"]
