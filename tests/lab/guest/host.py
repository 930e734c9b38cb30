# SPDX-License-Identifier: MIT
"""A lab guest as a test sees it."""

import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from guest import board, disk, identity
from guest.distribution import Distribution
from guest.link import Link
from guest.power import Power
from leakbench.hosts.twin import builds


class LabGuest:
    """A fresh host that keeps its files in `folder`. Entering it returns once SSH answers.

    `ssh -F ssh_config` knows `lab` (root), `lab-tester` (no sudo) and `lab-sudo`. Without `model`
    the guest is faster and has four CPUs, but no caches and so nothing to measure.
    """

    def __init__(self, distribution: Distribution, folder: Path, *, model: bool = True) -> None:
        self.distribution, self.machine = distribution, distribution.machine
        self.folder = folder.resolve()
        self.ssh_config = self.folder / "ssh_config"
        self.console = self.folder / "console.log"
        self._model = model

    def __enter__(self) -> Self:
        self.image = disk.image(self.distribution).ensure()
        self._plugin = builds.plugin(self.machine).ensure() if self._model else None
        self._starter = disk.model_starter(self.machine).ensure() if self._model else None
        self._seed = 0
        self.folder.mkdir(parents=True, exist_ok=True)
        self.console.write_bytes(b"")
        board.prepare(self.distribution, self.folder, self.image)
        with ExitStack() as started:
            self._link = Link(self.folder / board.SSH_SOCKET)
            started.callback(self._link.close)
            identity.create(self.folder, self._link.port)
            self._power = Power(self._next_boot, self.console, self._link)
            started.callback(self._power.switch_off)
            self.wait()
            self._started = started.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._started.close()

    @property
    def boots(self) -> int:
        """How often it has started, the current boot included."""
        return self._power.boots

    @property
    def power_cycle_command(self) -> str:
        """A shell command that resets it, without a chance to write anything back."""
        return self._power.cycle_command

    def ssh(
        self, script: str, *, destination: str = "lab", timeout: float = 300
    ) -> subprocess.CompletedProcess[str]:
        line = ["ssh", "-n", "-F", self.ssh_config, destination, script]
        return subprocess.run(line, capture_output=True, text=True, timeout=timeout)

    def wait(self, *, boots: int = 1, timeout: float = 900) -> None:
        """Return once SSH answers, in that boot or a later one."""
        deadline = time.monotonic() + timeout
        while self._power.on and time.monotonic() < deadline:
            if self.boots >= boots and self._link.usable and self.ssh(":").returncode == 0:
                return
            time.sleep(0.1)
        fate = "does not answer" if self._power.on else "has stopped"
        raise RuntimeError(f"the guest {fate}:\n{self.console.read_text(errors='replace')[-2000:]}")

    def reboot(self) -> None:
        boots = self.boots
        self.ssh("reboot")
        self.wait(boots=boots + 1)

    def cut_link(self, seconds: float) -> None:
        """Drop every connection, and each new one for that long. Returns at once."""
        self._link.cut(seconds)

    def _next_boot(self) -> list[str]:
        self._seed += 1
        (self.folder / board.SSH_SOCKET).unlink(missing_ok=True)
        identity.write_seed(self.folder, self.folder / board.SEED_DISK, self._starter)
        return board.command(self.distribution, self.folder, self.image, self._plugin, self._seed)
