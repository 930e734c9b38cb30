# SPDX-License-Identifier: MIT
"""A dedicated machine as a host, over SSH: locked, booted as asked, and quietened."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType

from leakbench.build.recipe import Recipe
from leakbench.errors import LeakbenchError
from leakbench.hosts import settings
from leakbench.hosts.base import Completed, Host, HostLost
from leakbench.hosts.lab import boots, expiry, hygiene, kernels, owner, sandbox, scheduled
from leakbench.hosts.lab.inventory import Inventory
from leakbench.hosts.lab.loaders import Entry, Loader
from leakbench.hosts.lab.restore import loader_of
from leakbench.hosts.lab.session import Session
from leakbench.hosts.lab.ssh import Connection
from leakbench.storage import locked, write_atomic

ATTEMPTS = 4
COOLING_SECONDS = 30
_FORMER = "former"  # the trial that boots the kernel which was the default when the results began


@dataclass(frozen=True)
class Trial:
    """One boot of one of our kernels. Jobs with the same `name` share it."""

    kernel: Recipe
    parameters: Sequence[str]
    name: str
    stub: Recipe | None = None  # a Pi's, unless its host file names another


class LabHost(Host):
    def __init__(self, inventory: Inventory, trial: Trial | None, quiet: hygiene.Hygiene) -> None:
        self._inventory, self._trial, self._quiet = inventory, trial, quiet
        self._held = ExitStack()
        self._entries = 0

    def open(self) -> None:
        if self._trial:
            self._trial.kernel.ensure()
        # The lease keeps runs apart. This lock keeps one run's jobs apart, even under --forcerun.
        self._held.enter_context(locked(self._inventory.folder / "lock"))
        # Every job would otherwise wait out the same dead host, or boot the same dead kernel.
        with self._once_a_run("unreachable", HostLost):
            self._session = Session(self._held.enter_context(Connection(self._inventory.host)))
            try:
                self._session.acquire()
            except HostLost:
                if not boots.revive(self._session):
                    raise
                self._session.acquire()
            self._inventory.borrow(self._session)
            sandbox.recover(self._session)
            loader = loader_of(self._inventory.survey)
            # Before a reboot too, which must not cut an upgrade short.
            self._take_over(loader)
            boot = self._session.boot_id
            if self._trial and loader:
                self._boot_trial(self._trial, loader)
            else:
                self._boot_own(loader)
            if self._session.boot_id != boot:
                self._take_over(loader)

    def _take_over(self, loader: Loader | None) -> None:
        if loader and boots.running(self._session)[1]:
            boots.settle(self._session, loader)
        expiry.arm(self._session, loader)
        with self._once_a_run("busy", scheduled.Busy):
            scheduled.pause(self._session)

    def _entry(self, release: str, parameters: Sequence[str], stub: bool = False) -> Entry:
        survey = self._inventory.survey
        return Entry(release, bool(self._initramfs_tool), survey.cmdline, parameters, stub)

    @property
    def _initramfs_tool(self) -> str | None:
        survey = self._inventory.survey
        return survey.initramfs_tool if survey.uses_initramfs else None

    def _boot_trial(self, trial: Trial, loader: Loader) -> None:
        if boots.running(self._session)[1] == trial.name:
            return
        stub = trial.stub.ensure() / "armstub.bin" if trial.stub else self._inventory.host.armstub
        with self._once_a_run(" ".join([trial.kernel.key, *trial.parameters]), boots.DidNotBoot):
            kernels.install(self._session, loader, trial.kernel, self._initramfs_tool, stub)
            entry = self._entry(kernels.release(trial.kernel), trial.parameters, bool(stub))
            boots.start_trial(self._session, loader, entry, trial.name)

    def _boot_own(self, loader: Loader | None) -> None:
        """The kernel that the plan names, even if an upgrade has made another one the default."""
        session, survey = self._session, self._inventory.survey
        if boots.running(session) != (survey.release, _FORMER):
            boots.into_default(session, None)
        if boots.running(session)[0] != survey.release and loader:
            self._take_over(loader)
            with self._once_a_run(_FORMER, LeakbenchError):
                kernels.install_own(session, loader, survey.release, self._initramfs_tool)
                boots.start_trial(session, loader, self._entry(survey.release, []), _FORMER)
        booted = session.do("reading what booted", "uname -rv")
        if not f"{booted} ".startswith(f"{survey.release} {survey.version}"):
            raise LeakbenchError(
                f"{session.host.name} no longer has the build of {survey.release} that these "
                "results began on; measure everything on its new kernel, with another --out"
            )

    @contextmanager
    def _once_a_run(self, what: str, kind: type[LeakbenchError]) -> Iterator[None]:
        file, mark = self._inventory.folder / "failures", f"{owner.current()} {what}\t"
        known = file.read_text().splitlines() if file.exists() else []
        for line in known:
            if line.startswith(mark):
                raise LeakbenchError(line.removeprefix(mark))
        try:
            yield
        except kind as error:
            ours = [line for line in known if line.startswith(owner.current())]
            write_atomic(file, "\n".join([*ours, f"{mark}{error}"]))
            raise

    def close(self) -> None:
        self._held.close()

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        # After Ctrl-C or a lost host, the settings stay in the journal for the next run to undo.
        self._held.__exit__(kind, error, traceback)

    def install(self, trees: Sequence[Path]) -> None:
        sandbox.install(self._session, trees)
        for setting in self._quiet.settings:
            self._held.enter_context(settings.applied(self, setting))

    @contextmanager
    def journalled(self, undo: str) -> Iterator[None]:
        self._entries += 1
        entry = self._entries
        sandbox.note(self._session, entry, undo)
        yield
        sandbox.forget(self._session, entry)

    def outside(self, script: str) -> str:
        env = {"ARCH": self._inventory.survey.arch, "CPUS": ",".join(map(str, self._quiet.cpus))}
        return sandbox.outside(script, env)

    def run(self, script: str, *, timeout: float, measure: bool = False) -> Completed:
        if not measure:
            return sandbox.run(self._session, script, timeout)
        for _ in range(ATTEMPTS):
            before = self._throttle()
            done = sandbox.run(self._session, script, timeout, self._quiet.cpus)
            if not (reason := self._quiet.throttled(before, self._throttle())):
                settings.read_back(self, self._quiet.settings)
                return done
            print(f"void, and repeated: {reason}", file=sys.stderr, flush=True)
            time.sleep(COOLING_SECONDS)
        raise LeakbenchError(f"void {ATTEMPTS} times: {reason}; cool the host, or check its power")

    def _throttle(self) -> str:
        script = self._quiet.throttle
        return self.run(script, timeout=60).stdout.decode() if script else ""
