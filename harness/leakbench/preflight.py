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
from pathlib import Path
from typing import NamedTuple

from leakbench.build.container import mode
from leakbench.paths import cache

PYTHON = (3, 11)
FIRST_RUN_MEGABYTES = 10_000
MEMORY_MEGABYTES = 2_000
_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


class Finding(NamedTuple):
    what: str
    found: str
    fix: str = ""

    def __str__(self) -> str:
        fix = f"\n         {self.fix}" if self.fix else ""
        return f"{'PROBLEM' if self.fix else 'ok':8} {self.what}: {self.found}{fix}"


def python() -> Finding:
    version = ".".join(map(str, sys.version_info[:3]))
    fix = "Install Python 3.11 or later, and name it: make report PYTHON=python3.11"
    return Finding("Python", version, fix if sys.version_info[:2] < PYTHON else "")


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


def packages() -> Finding:
    names = missing_packages()
    if not names:
        return Finding("System packages", "all installed")
    sudo = "sudo " if os.geteuid() else ""
    fix = " && ".join(sudo + " ".join(command) for command in _install_commands(names))
    return Finding("System packages", f"{', '.join(names)} missing", f"Run: {fix}")


def _succeeds(command: list[str]) -> bool:
    try:
        return not subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode
    except OSError:
        return False


def namespaces() -> Finding:
    # Ubuntu lets a namespace be made and then denies it its rights, so use some.
    if _succeeds(["unshare", "--map-root-user", "--mount", "--net", "true"]):
        return Finding("User namespaces", "allowed")
    if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
        fix = "Run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"
        return Finding("User namespaces", "restricted by AppArmor", fix)
    fix = (
        "Run: sudo sysctl -w user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1"
        " (or use the image that leakbench's Containerfile builds, which needs none)"
    )
    return Finding("User namespaces", "not allowed", fix)


def subordinate_ids() -> Finding:
    """mmdebstrap needs them to make the Debian root as an ordinary user."""
    if os.geteuid() == 0:
        return Finding("Subordinate ids", "not needed by root")
    user = subprocess.run(["id", "-un"], capture_output=True, text=True).stdout.strip()
    for table in map(Path, ("/etc/subuid", "/etc/subgid")):
        lines = table.read_text().splitlines() if table.exists() else []
        if not {user, str(os.geteuid())} & {line.split(":")[0] for line in lines}:
            ids = "1000000000-1000065535"
            fix = f"Run: sudo usermod --add-subuids {ids} --add-subgids {ids} {user}"
            return Finding("Subordinate ids", f"none for {user} in {table}", fix)
    return Finding("Subordinate ids", "assigned")


def container() -> Finding:
    refusal = mode.refusal()
    if refusal:
        return Finding("Sandbox", "cannot be turned off", refusal)
    return Finding("Sandbox", "none; this container is the Debian root")


def disk(megabytes: float) -> Finding:
    existing = next(folder for folder in (cache(), *cache().parents) if folder.exists())
    if not os.access(existing, os.W_OK):
        return Finding("Disk", f"cannot write to {existing}", "Set LEAKBENCH_CACHE to your folder.")
    free = shutil.disk_usage(existing).free / 1e6
    fix = f"Free {megabytes / 1000:.1f} GB there, or set LEAKBENCH_CACHE to a larger disk."
    return Finding("Disk", f"{free / 1000:.1f} GB free for {cache()}", fix * (free < megabytes))


def memory() -> Finding:
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e6
    fix = f"Builds and the twin need {MEMORY_MEGABYTES / 1000:.0f} GB; use a larger machine."
    return Finding("Memory", f"{total / 1000:.1f} GB", fix * (total < MEMORY_MEGABYTES))


def findings(megabytes: float | None = None) -> list[Finding]:
    """Every check. `megabytes` is the room needed in the cache; by default, a first run's."""
    if megabytes is None:
        megabytes = 500 if (cache() / "builds").exists() else FIRST_RUN_MEGABYTES
    sandbox = [container()] if mode.requested() else [namespaces(), subordinate_ids()]
    return [python(), *sandbox, disk(megabytes), memory(), packages()]


def main() -> int:
    """Install the system packages if nothing else is wrong and no password is needed."""
    others = [finding for finding in findings()[:-1] if finding.fix]
    names, sudo = missing_packages(), ["sudo", "-n"] if os.geteuid() else []
    if names and not others and _succeeds([*sudo, "apt-get", "--version"]):
        for command in _install_commands(names):
            subprocess.run([*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *command])
    problems = [finding for finding in findings() if finding.fix]
    for finding in problems:
        print(finding, file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
