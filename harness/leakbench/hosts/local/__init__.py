# SPDX-License-Identifier: MIT
"""The machine that leakbench runs on."""

from leakbench.hosts.local.host import LocalHost

__all__ = ["LocalHost"]
