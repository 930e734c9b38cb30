# SPDX-License-Identifier: MIT
"""Dedicated lab hosts: what they are, and how they boot our kernels and come back."""


def __getattr__(name: str) -> type:
    """Where an earlier release had these. Lazy, since reading a host file needs neither."""
    if name not in ("LabHost", "Trial"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from leakbench.hosts.lab.host import LabHost, Trial

    return LabHost if name == "LabHost" else Trial
