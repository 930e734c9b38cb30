# SPDX-License-Identifier: MIT
"""What the controller remembers about a host, so that every step of a run makes the same plan."""

import hashlib
from functools import cached_property
from pathlib import Path

from leakbench import paths
from leakbench.build.recipe import Fingerprinted
from leakbench.errors import BadInput, LeakbenchError
from leakbench.hosts.base import HostLost
from leakbench.hosts.lab import owner, survey
from leakbench.hosts.lab.boots import TRIAL
from leakbench.hosts.lab.hostfile import HostFile
from leakbench.hosts.lab.resumption import Resumption
from leakbench.hosts.lab.sandbox import JOURNAL
from leakbench.hosts.lab.session import STATE, Session
from leakbench.hosts.lab.ssh import Connection
from leakbench.hosts.lab.survey import Survey
from leakbench.storage import write_atomic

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
    """With `results`, the host as that folder's finished results know it."""

    def __init__(self, host: HostFile, results: Path | None = None) -> None:
        self.host = host
        self.resumption = results and Resumption(results.resolve(), host.name)
        shared = paths.cache() / "hosts" / _digest(f"{host.path} {host.ssh} {host.ssh_config}")
        self.folder = shared / _digest(str(results.resolve())) if results else shared
        self.file = self.folder / "survey.json"
        self.config = self.folder / "config"
        self.modules = self.folder / "lsmod"
        self.borrowed = shared / "borrowed"  # there until the host has been handed back
        self._latest = shared / "survey.json"
        self._fingerprint = self.folder / "source"
        if not owner.inherited():
            self._refresh()

    @cached_property
    def survey(self) -> Survey:
        return Survey.load(self.file)

    @property
    def latest(self) -> Survey:
        """The host as it was last seen, whatever the results began on."""
        return Survey.load(self._latest)

    @property
    def source(self) -> Fingerprinted | None:
        path = self.host.kernel.source
        return Fingerprinted(path, self._fingerprint.read_text()) if path else None

    def borrow(self, session: Session) -> None:
        """Call it before the first change to the host."""
        self.borrowed.touch()
        script = f"mkdir -p {STATE}; cat > {AS_FOUND}.new; mv {AS_FOUND}.new {AS_FOUND}"
        session.do("noting the host's state", script, stdin=self._latest)

    def _refresh(self) -> None:
        found = self._look()
        if self._latest.exists() and self.latest.machine_id == found.machine_id:
            # Modules come and go. Keeping all ever seen spares a rebuild, and a missing driver.
            found.modules = sorted({*found.modules, *self.latest.modules})
        found.save(self._latest)
        self.survey = found = self.resumption.continued(found) if self.resumption else found
        found.save(self.file)
        write_atomic(self.config, found.config)
        write_atomic(self.modules, "".join(f"{name} 0 0\n" for name in ["Module", *found.modules]))
        if source := self.host.kernel.source:
            write_atomic(self._fingerprint, Fingerprinted.of(source).fingerprint)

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
