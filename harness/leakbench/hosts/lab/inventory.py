# SPDX-License-Identifier: MIT
"""What the controller remembers about a host, and of what a results folder began on."""

import hashlib
from functools import cached_property
from pathlib import Path

from leakbench import paths
from leakbench.build.recipe import Fingerprinted
from leakbench.errors import BadInput, LeakbenchError
from leakbench.hosts.base import HostLost
from leakbench.hosts.lab import survey
from leakbench.hosts.lab.boots import TRIAL
from leakbench.hosts.lab.hostfile import HostFile
from leakbench.hosts.lab.resumption import Resumption
from leakbench.hosts.lab.sandbox import JOURNAL
from leakbench.hosts.lab.session import STATE, Session
from leakbench.hosts.lab.ssh import Connection
from leakbench.hosts.lab.survey import Survey

AS_FOUND = f"{STATE}/survey.json"
# A trial kernel, or settings in force, would be taken for the host's own.
_STORED_IF_DISTURBED = f"""if grep -q ' {TRIAL}=' /proc/cmdline || ls {JOURNAL}/* > /dev/null 2>&1
then cat {AS_FOUND}; fi"""
_NEVER_DISTURBED = ("tools_found", "free_megabytes", "reboot_blockers", "read_only")


class NoAnswer(BadInput):
    """The host could not be surveyed."""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Inventory:
    """With `results`, the host as its finished results know it. Making one writes nothing."""

    def __init__(self, host: HostFile, results: Path | None = None) -> None:
        self.host = host
        self.resumption = Resumption(results.resolve(), host.name) if results else None
        self.folder = paths.cache() / "hosts" / _digest(f"{host.path} {host.ssh} {host.ssh_config}")
        self.borrowed = self.folder / "borrowed"  # there until the host has been handed back
        self._remembered = self.folder / "survey.json"
        self.latest = self._look()  # the host as it is, whatever the results began on
        if self._remembered.exists():
            before = Survey.load(self._remembered)
            # Modules come and go. Keeping all ever seen spares a rebuild, and a missing driver.
            if before.machine_id == self.latest.machine_id:
                self.latest.modules = sorted({*self.latest.modules, *before.modules})
        self.survey = self.resumption.continued(self.latest) if self.resumption else self.latest

    @property
    def config(self) -> bytes:
        return self.survey.config.encode()

    @property
    def modules(self) -> bytes:
        """As `lsmod` prints them."""
        return "".join(f"{name} 0 0\n" for name in ["Module", *self.survey.modules]).encode()

    @cached_property
    def source(self) -> Fingerprinted | None:
        return Fingerprinted.of(path) if (path := self.host.kernel.source) else None

    def remember(self) -> None:
        self.latest.save(self._remembered)

    def borrow(self, session: Session) -> None:
        """Call it before the first change to the host."""
        self.remember()
        self.borrowed.touch()
        script = f"mkdir -p {STATE}; cat > {AS_FOUND}.new; mv {AS_FOUND}.new {AS_FOUND}"
        session.do("noting the host's state", script, stdin=self._remembered)

    def _look(self) -> Survey:
        try:
            with Connection(self.host) as connection:
                found = survey.take(connection.shell, self.host.tools)
                stored = connection.shell(_STORED_IF_DISTURBED)
        except HostLost as error:
            raise NoAnswer(f"{self.host.path}: ssh: {error}") from None
        if stored.status:
            raise LeakbenchError(f"{self.host.name} has lost {AS_FOUND}; reboot that host")
        if not stored.stdout:
            return found
        current = {name: getattr(found, name) for name in _NEVER_DISTURBED}
        return Survey.model_validate_json(stored.stdout).model_copy(update=current)
