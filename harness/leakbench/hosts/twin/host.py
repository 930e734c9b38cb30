# SPDX-License-Identifier: MIT
"""A host that is one boot of a twin."""

import os
import re
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from leakbench.build import supply
from leakbench.build.recipe import Recipe
from leakbench.catalog.machines import Machine
from leakbench.errors import BadInput, LeakbenchError
from leakbench.hosts.base import Completed, Host, HostLost, TimedOut
from leakbench.hosts.twin import builds, qemu
from leakbench.hosts.twin.protocol import (
    KILLED,
    Channel,
    Kind,
    OnOutput,
    copy_tree,
    encode,
)

_EXIT_SECONDS = 10
_CAUSE = re.compile(
    r"^(?:\[[ \d.]+\] )?"
    r"((?:Kernel panic|BUG:|Oops:|Internal error:"
    r"|agent:|twin:|bwrap:|qemu-system\S*:(?! warning)).*)",
    re.MULTILINE,
)


class TwinHost(Host):
    """With one CPU, the same seed and the same calls give the same bytes.

    The model starts at the first `run` with `measure`. QEMU dies with the thread that opened it.
    """

    def __init__(
        self,
        machine: Machine,
        *,
        kernel: Recipe,
        seed: int,
        console: Path,
        cpus: int = 1,
        boot: Sequence[str] = (),
        boot_timeout: float = 120,
        runtime: Sequence[Recipe] = (),
    ) -> None:
        if problem := machine.refuses(cpus):
            raise BadInput(problem)
        self.machine = machine
        self.console = console
        self._recipes = [kernel, *(runtime or builds.runtime(machine))]
        self._seed = seed
        self._cpus = cpus
        self._boot = boot
        self._boot_timeout = boot_timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._channel: Channel | None = None
        self._measuring = False

    def open(self) -> None:
        supply.build(self._recipes)
        kernel, plugin, initramfs = (recipe.output for recipe in self._recipes)
        self.console.parent.mkdir(parents=True, exist_ok=True)
        self.console.write_bytes(b"")
        ours, theirs = socket.socketpair()
        self._channel, self._measuring = Channel(ours), False
        with theirs, self.console.open("ab") as log, tempfile.TemporaryFile() as tree:
            tree.write(qemu.device_tree(self.machine, self._cpus, self._seed))
            tree.flush()
            line = qemu.command(
                self.machine,
                kernel=kernel,
                plugin=plugin,
                initramfs=initramfs,
                console=self.console.resolve(),
                channel=theirs.fileno(),
                tree=tree.fileno(),
                seed=self._seed,
                cpus=self._cpus,
                boot=self._boot,
            )
            self._process = subprocess.Popen(
                line,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno(), tree.fileno()],
            )
        self._exchange(None, self._boot_timeout, "booting")

    def close(self) -> None:
        process, channel = self._process, self._channel
        self._process = self._channel = None
        if process:
            process.kill()
            process.wait()
        if channel:
            # That killed bwrap. QEMU follows a moment later, and its socket closes with it.
            channel.close(_EXIT_SECONDS)

    def install(self, trees: Sequence[Path]) -> None:
        for tree in trees:
            for name, request in copy_tree(tree):
                if error := self._exchange(request, self._boot_timeout, "installing files"):
                    raise LeakbenchError(
                        f"cannot put {tree}{name} on the twin: {os.strerror(error)}"
                    )

    def run(
        self,
        script: str,
        *,
        timeout: float,
        measure: bool = False,
        on_output: OnOutput | None = None,
        keep: bool = True,
    ) -> Completed:
        """With `on_output`, each piece of output also goes there at once, with its descriptor.

        Without `keep`, it goes only there.
        """
        output = {1: bytearray(), 2: bytearray()}

        def collect(descriptor: int, data: bytes) -> None:
            if keep:
                output[descriptor] += data
            if on_output:
                on_output(descriptor, data)

        if measure and not self._measuring:
            self._exchange(encode(Kind.MEASURE), self._boot_timeout, "starting the model")
            self._measuring = True
        status = self._exchange(encode(Kind.RUN, script), timeout, "running a command", collect)
        return Completed(
            status & ~KILLED, bytes(output[1]), bytes(output[2]), bool(status & KILLED)
        )

    def _exchange(
        self,
        request: bytes | None,
        timeout: float,
        doing: str,
        on_output: OnOutput = lambda _descriptor, _data: None,
    ) -> int:
        if not self._channel:
            raise HostLost(f"the twin is not running (console log: {self.console})")
        try:
            return self._channel.exchange(request, timeout, on_output)
        except TimeoutError:
            fate, late = f"timed out after {timeout:g} s", True
        except EOFError:
            fate, late = "stopped", False
        except BaseException:
            # The agent is in the middle of a request, and cannot take another.
            self.close()
            raise
        self.close()
        found = _CAUSE.search(self.console.read_text(errors="replace"))
        cause = f": {found[1].strip()}" if found else ""
        error = TimedOut if late and not found else HostLost
        raise error(f"the twin {fate} while {doing}{cause} (console log: {self.console})")
