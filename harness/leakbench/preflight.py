# SPDX-License-Identifier: MIT
"""Checks of this machine, each with its fix.

The Makefile runs this file before there is a virtual environment, so it needs only the
standard library, and has to parse on the old Pythons that it turns away.
"""

from __future__ import annotations

import importlib.util
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from leakbench.build.container import mode
from leakbench.paths import cache

if TYPE_CHECKING:
    from typing import Literal  # Python 3.7 has none

PYTHON = (3, 11)
FIRST_RUN_MEGABYTES = 10_000
MEMORY_MEGABYTES = 2_000
_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


@dataclass(frozen=True)
class Check:
    """One line of `doctor`. With no fix, all is well. One that blocks nothing is a warning."""

    what: str
    found: str
    fix: str = ""
    blocks: Literal["all", "reboot"] | None = None

    def __str__(self) -> str:
        label = "PROBLEM" if self.blocks else "warning" if self.fix else "ok"
        fix = f"\n         {self.fix}" if self.fix else ""
        return f"{label:8} {self.what}: {self.found}{fix}"


Finding = Check  # its name in an earlier release


def required(what: str, found: str, fix: str = "") -> Check:
    """A check that blocks every run for as long as it has a fix."""
    return Check(what, found, fix, "all" if fix else None)


def python() -> Check:
    version = ".".join(map(str, sys.version_info[:3]))
    fix = "Install Python 3.11 or later, and name it: make report PYTHON=python3.11"
    return required("Python", version, fix if sys.version_info[:2] < PYTHON else "")


def missing_packages() -> list[str]:
    present = {
        "bubblewrap": shutil.which("bwrap"),
        "mmdebstrap": shutil.which("mmdebstrap"),
        "debian-archive-keyring": _KEYRING.exists(),
        "uidmap": os.geteuid() == 0 or shutil.which("newuidmap"),
        "util-linux": shutil.which("setpriv"),
        "python3-venv": sys.prefix != sys.base_prefix or importlib.util.find_spec("ensurepip"),
    }
    if mode.requested():
        present = {name: present[name] for name in ("util-linux", "python3-venv")}
    return [name for name, found in present.items() if not found]


def _install_commands(names: list[str]) -> list[list[str]]:
    return [["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends", *names]]


def packages() -> Check:
    names = missing_packages()
    if not names:
        return required("System packages", "all installed")
    sudo = "sudo " if os.geteuid() else ""
    fix = " && ".join(sudo + " ".join(command) for command in _install_commands(names))
    return required("System packages", f"{', '.join(names)} missing", f"Run: {fix}")


def _succeeds(command: list[str]) -> bool:
    try:
        return not subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode
    except OSError:
        return False


def namespaces() -> Check:
    # Ubuntu lets a namespace be made and then denies it its rights, so use some.
    if _succeeds(["unshare", "--map-root-user", "--mount", "--net", "true"]):
        return required("User namespaces", "allowed")
    if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
        fix = "Run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"
        return required("User namespaces", "restricted by AppArmor", fix)
    fix = (
        "Run: sudo sysctl -w user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1"
        " (or use the image that leakbench's Containerfile builds, which needs none)"
    )
    return required("User namespaces", "not allowed", fix)


def subordinate_ids() -> Check:
    """mmdebstrap needs them to make the Debian root as an ordinary user."""
    if os.geteuid() == 0:
        return required("Subordinate ids", "not needed by root")
    user = subprocess.run(["id", "-un"], capture_output=True, text=True).stdout.strip()
    for table in map(Path, ("/etc/subuid", "/etc/subgid")):
        lines = table.read_text().splitlines() if table.exists() else []
        if not {user, str(os.geteuid())} & {line.split(":")[0] for line in lines}:
            ids = "1000000000-1000065535"
            fix = f"Run: sudo usermod --add-subuids {ids} --add-subgids {ids} {user}"
            return required("Subordinate ids", f"none for {user} in {table}", fix)
    return required("Subordinate ids", "assigned")


def container() -> Check:
    refusal = mode.refusal()
    if refusal:
        return required("Sandbox", "cannot be turned off", refusal)
    return required("Sandbox", "none; this container is the Debian root")


def disk(megabytes: float) -> Check:
    existing = next(folder for folder in (cache(), *cache().parents) if folder.exists())
    if not os.access(existing, os.W_OK):
        return required(
            "Disk", f"cannot write to {existing}", "Set LEAKBENCH_CACHE to your folder."
        )
    free = shutil.disk_usage(existing).free / 1e6
    fix = f"Free {megabytes / 1000:.1f} GB there, or set LEAKBENCH_CACHE to a larger disk."
    return required("Disk", f"{free / 1000:.1f} GB free for {cache()}", fix * (free < megabytes))


def memory() -> Check:
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e6
    fix = f"Builds and the twin need {MEMORY_MEGABYTES / 1000:.0f} GB; use a larger machine."
    return required("Memory", f"{total / 1000:.1f} GB", fix * (total < MEMORY_MEGABYTES))


def findings(megabytes: float | None = None) -> list[Check]:
    """Every check. `megabytes` is the room needed in the cache; by default, a first run's."""
    if megabytes is None:
        megabytes = 500 if (cache() / "builds").exists() else FIRST_RUN_MEGABYTES
    sandbox = [container()] if mode.requested() else [namespaces(), subordinate_ids()]
    return [python(), *sandbox, disk(megabytes), memory(), packages()]


def main() -> int:
    """Install the system packages if nothing else is wrong and no password is needed."""
    others = [check for check in findings()[:-1] if check.fix]
    names, sudo = missing_packages(), ["sudo", "-n"] if os.geteuid() else []
    if names and not others and _succeeds([*sudo, "apt-get", "--version"]):
        for command in _install_commands(names):
            subprocess.run([*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *command])
    problems = [check for check in findings() if check.fix]
    for check in problems:
        print(check, file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
