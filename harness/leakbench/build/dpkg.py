# SPDX-License-Identifier: MIT
"""What dpkg has installed in a Debian system."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

Stanzas = dict[str, dict[str, str]]
_ABSENT = ("not-installed", "config-files")


def _status(system: Path) -> tuple[Path, int]:
    status = system / "var/lib/dpkg/status"
    return status, status.stat().st_ctime_ns if status.exists() else 0


def installed(system: Path) -> Stanzas:
    """The fields of every fully installed package, by its name."""
    stanzas = _read(*_status(system))
    return {name: its for name, its in stanzas.items() if its["Status"] == "install ok installed"}


@lru_cache(maxsize=2)
def _read(status: Path, changed: int) -> Stanzas:
    if not changed:
        return {}
    fields = r"^(Package|Status|Version|Depends|Pre-Depends): (.*)"
    stanzas = (dict(re.findall(fields, s, re.MULTILINE)) for s in status.read_text().split("\n\n"))
    return {its["Package"]: its for its in stanzas if its and not its["Status"].endswith(_ABSENT)}


def versions(system: Path, packages: Iterable[str]) -> dict[str, str]:
    """Of those of `packages` that the system has, and of all that they depend on.

    An unfinished one counts. Another process's apt takes a package out of `installed` while its
    triggers wait, and a build's key must not change for that.
    """
    return dict(_closure(*_status(system), tuple(packages)))


@lru_cache(maxsize=256)
def _closure(status: Path, changed: int, packages: tuple[str, ...]) -> dict[str, str]:
    stanzas, found = _read(status, changed), dict[str, str]()
    waiting = list(packages)
    while waiting:
        name = waiting.pop()
        if name in stanzas and name not in found:
            found[name] = stanzas[name]["Version"]
            waiting += _required(stanzas[name].get("Depends", ""))
            waiting += _required(stanzas[name].get("Pre-Depends", ""))
    return found


def _required(relations: str) -> list[str]:
    """Not the alternatives: which of those is installed depends on what else the root has."""
    return [re.split("[ :]", each)[0] for each in relations.split(", ") if "|" not in each]
