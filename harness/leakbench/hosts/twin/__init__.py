# SPDX-License-Identifier: MIT
"""The twin: what is built for it, and how QEMU is started and spoken to."""

from leakbench.hosts.twin.host import TwinHost

__all__ = ["TwinHost"]
