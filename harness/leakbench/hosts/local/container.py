# SPDX-License-Identifier: MIT
"""This machine as a host, in a container. Commands see its root, as a user who owns none of it."""

from collections.abc import Sequence
from pathlib import Path

from leakbench import storage
from leakbench.build.container import keeper, overlay
from leakbench.hosts.local.host import LocalHost


class ContainerHost(LocalHost):
    def __init__(self) -> None:
        super().__init__()
        self._overlay = overlay.Overlay()

    def open(self) -> None:
        self._held.enter_context(storage.machine(alone=True))
        self._held.enter_context(self._overlay.held())

    def install(self, trees: Sequence[Path]) -> None:
        for tree in trees:
            self._overlay.add(tree)

    def _command(self, script: str) -> list[str]:
        line = ["setpriv", f"--reuid={overlay.USER}", f"--regid={overlay.USER}", "--clear-groups"]
        line += ["--no-new-privs", "--inh-caps=-all", "--pdeathsig=KILL"]
        line += ["/usr/bin/busybox", "sh", "-c", script]
        return keeper.command(line, env={"PATH": "/usr/sbin:/usr/bin"}, cwd="/tmp")
