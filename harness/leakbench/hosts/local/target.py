# SPDX-License-Identifier: MIT
"""The machine that leakbench runs on, which it never changes."""

import platform
import re
from pathlib import Path

from leakbench.build import root
from leakbench.build.arch import ARCHES
from leakbench.catalog.manifests import Attack, Demands, Fixture
from leakbench.errors import BadInput
from leakbench.formats import cpuinfo, firmware
from leakbench.hosts.base import Host
from leakbench.hosts.local.container import ContainerHost
from leakbench.hosts.local.host import LocalHost
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target, needs_lab
from leakbench.results.summary import MachineInfo


def _readable(path: str) -> bytes:
    try:
        return Path("/", path).read_bytes()
    except OSError:
        return b""


def conditions(system: Path) -> dict[str, str]:
    """What changes a cost under the same CPU and kernel."""

    def text(path: Path | str) -> str:
        return " ".join(_readable(str(system / path)).decode(errors="replace").split())

    microcode = re.search(r"\bmicrocode : (\S+)", text("proc/cpuinfo"))
    flaws = sorted(system.glob("sys/devices/system/cpu/vulnerabilities/*"))
    # One fact each, so that `compare` names the one that changed.
    states = {f"Mitigation of {path.name}": text(path) for path in flaws}
    return {
        "Microcode": microcode[1] if microcode else "not reported",
        "Kernel command line": text("proc/cmdline") or "not reported",
        **{label: state for label, state in states.items() if state != "Not affected"},
    }


class LocalTarget(Target):
    name = "local"
    repeatable = False
    start_seconds = 0.7

    def __init__(self) -> None:
        if platform.machine() not in ARCHES:
            raise BadInput(f"local cannot run on {platform.machine()}; use --platform twin")
        self.arch = ARCHES[platform.machine()]
        cpu = cpuinfo.read(Path("/proc/cpuinfo").read_text())
        guest = firmware.describes_guest(_readable, has_cpu_flag=self.arch.name == "x86_64")
        self.info = MachineInfo(
            platform="local",
            evidence="measured",
            description=cpu.name,
            virtual=cpu.virtual or guest,
            facts={"CPU": cpu.description, "Kernel": platform.release(), **conditions(Path("/"))},
        )

    def _obstacle(self, setup: Setup, demands: list[Demands]) -> str | None:
        elsewhere = "use the twin or a dedicated host"
        for defense in setup.defenses:
            if defense.changes_host:
                return f"{defense.name} changes the machine, which local never does; {elsewhere}"
        for each in demands:
            if isinstance(each, Attack) and each.hazard:
                return f"{each.name} {each.hazard}, so local never runs it; {elsewhere}"
            if isinstance(each, Fixture) and each.modules:
                return f"loads a kernel module, which local never does; {elsewhere}"
            if "kvm" in each.needs:
                return f"runs virtual machines, which local never does; {elsewhere}"
        if setup.baseline_boot or setup.kernel == "alone":
            return f"needs another kernel or boot parameters; {elsewhere}"
        if any(each.dedicated or getattr(each, "settings", None) for each in demands):
            return f"could disturb other users of this machine; {elsewhere}"
        return needs_lab(demands)

    def identity(self) -> str:
        return platform.node() + self.info.model_dump_json()

    def host(self, setup: Setup, *, seed: int, console: Path) -> Host:
        return ContainerHost() if root.is_this_system() else LocalHost()
