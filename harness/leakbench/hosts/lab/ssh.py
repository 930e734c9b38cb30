# SPDX-License-Identifier: MIT
"""A root shell on a lab host, through the user's own OpenSSH client and its configuration."""

import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from types import TracebackType
from typing import Self

from leakbench.errors import BadInput
from leakbench.hosts.base import Completed, HostLost
from leakbench.hosts.lab.hostfile import HostFile

BOOT_ID = "/proc/sys/kernel/random/boot_id"
_OPTIONS = {
    "BatchMode": "yes",
    "ConnectTimeout": "20",
    "ServerAliveInterval": "15",
    "ServerAliveCountMax": "8",
    "ClearAllForwardings": "yes",
    "ControlPersist": "no",
    "RequestTTY": "no",
    "RemoteCommand": "none",
    "LogLevel": "ERROR",
}
_ENVIRONMENT = "export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n"
_SSH_FAILED = 255
_PAUSE_SECONDS = 2


class Unreachable(HostLost):
    """The connection failed. The script may or may not have run."""


class Connection:
    """One shared connection, made again whenever it has dropped."""

    def __init__(self, host: HostFile) -> None:
        self.host = host
        self._sudo = False
        self._master: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        if not shutil.which("ssh"):
            raise BadInput(
                "the OpenSSH client is missing; run: sudo apt-get install openssh-client"
            )
        self._folder = Path(tempfile.mkdtemp(prefix="leakbench-", dir="/tmp"))  # sockets are short
        self._checked = False
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.drop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def drop(self) -> None:
        if self._master:
            self._master.kill()
            self._master.wait()
        self._master = None

    def shell(self, script: str, *, timeout: float = 300, stdin: Path | None = None) -> Completed:
        """Run a POSIX shell script as root, once."""
        if not self._checked:
            self._check()
        return self._exchange(script, timeout, stdin)

    def persist(self, script: str, *, timeout: float = 300, stdin: Path | None = None) -> Completed:
        """Run a script that may safely run twice, waiting out a dropped connection."""
        deadline = None
        while True:
            started = time.monotonic()
            try:
                return self.shell(script, timeout=timeout, stdin=stdin)
            except Unreachable:
                now = time.monotonic()
                # A long attempt must have connected, so the outage starts now.
                if deadline is None or now - started > 150:
                    deadline = now + self.host.boot_timeout
                if now > deadline:
                    raise
                time.sleep(_PAUSE_SECONDS)

    def _check(self) -> None:
        script = f"cat {BOOT_ID}; id -u; [ $(id -u) = 0 ] || sudo -n id -u"
        done = self._exchange(script, 120, None)
        said = done.stdout.decode(errors="replace").split()
        where = f"{self.host.path}: ssh"
        if Path(BOOT_ID).read_text().strip() in said:
            raise BadInput(
                f"{where}: {self.host.ssh} is the machine that leakbench runs on, which it never "
                "reboots or changes; name another, or use --platform local"
            )
        if said[-1:] != ["0"]:
            cause = " ".join(done.stderr.decode(errors="replace").strip().splitlines()[-1:])
            raise BadInput(
                f"{where}: {self.host.ssh} gives no root ({cause}); log in as root, or allow that "
                "user sudo without a password"
            )
        self._sudo, self._checked = len(said) > 2, True

    def _ssh(self, *arguments: str) -> list[str]:
        line = ["setpriv", "--pdeathsig", "KILL", "ssh", "-S", str(self._folder / "socket")]
        line += ["-F", str(self.host.ssh_config)] if self.host.ssh_config else []
        line += [f"-o{name}={value}" for name, value in _OPTIONS.items()]
        return [*line, *arguments]

    def _connect(self) -> None:
        socket, errors = self._folder / "socket", self._folder / "errors"
        if self._master and self._master.poll() is None:
            return
        socket.unlink(missing_ok=True)
        with errors.open("wb") as log:
            line = self._ssh("-M", "-N", "--", self.host.ssh)
            self._master = subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        while not socket.exists():
            if self._master.poll() is not None:
                raise self._unreachable(errors.read_bytes())
            time.sleep(0.05)

    def _exchange(self, script: str, timeout: float, stdin: Path | None) -> Completed:
        self._connect()
        command = shlex.join([*["sudo", "-n"] * self._sudo, "sh", "-c", _ENVIRONMENT + script])
        line = self._ssh("-oControlMaster=no", "--", self.host.ssh, command)
        with (stdin or Path("/dev/null")).open("rb") as source:
            try:
                done = subprocess.run(line, stdin=source, capture_output=True, timeout=timeout)
            except subprocess.TimeoutExpired:
                self.drop()
                raise HostLost(f"{self.host.name} gave no answer in {timeout:.0f} s") from None
        if done.returncode == _SSH_FAILED:
            self.drop()
            raise self._unreachable(done.stderr)
        return Completed(done.returncode, done.stdout, done.stderr)

    def _unreachable(self, said: bytes) -> Unreachable:
        lines = said.decode(errors="replace").strip().splitlines() or ["the connection dropped"]
        return Unreachable(
            f"cannot reach {self.host.ssh} ({lines[-1].rstrip('.')}); "
            f"`ssh {self.host.ssh} true` has to work without asking anything"
        )
