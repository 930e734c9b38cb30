# SPDX-License-Identifier: MIT
"""A dedicated machine that a host file describes."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from leakbench.build import kernel as linux
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Fingerprinted, Recipe
from leakbench.catalog.index import Catalog, check_name
from leakbench.catalog.manifests import Attack, Demands, Workload
from leakbench.errors import BadInput, Unsupported
from leakbench.hosts.lab import armstub, checks, checks_prefetch, hygiene, rehearsal, restore
from leakbench.hosts.lab.host import LabHost, Trial
from leakbench.hosts.lab.hostfile import NOT_DEDICATED, PLATFORMS, HostFile, require_dedicated
from leakbench.hosts.lab.inventory import Inventory
from leakbench.hosts.lab.session import STATE
from leakbench.hosts.lab.typical import TypicalInventory
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import KernelTarget, unmodelled, unmodelled_cost
from leakbench.results import twin_error
from leakbench.results.summary import MachineInfo


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text))


class LabTarget(KernelTarget):
    repeatable = False
    remote = True
    start_seconds = 10
    reboot_seconds = 60

    def __init__(self, host: HostFile, catalog: Catalog, results: Path | None = None) -> None:
        assert host.platform
        super().__init__(catalog.defenses.values())
        if host.twin:
            check_name(host.twin, catalog.machines, "machine", f"{host.path}: twin")
        hazardous = [name for name, attack in catalog.attacks.items() if attack.hazard]
        for name in host.hazards:
            check_name(name, hazardous, "attack with a hazard", f"{host.path}: hazards")
        self.file, self.name, self.arch = host, host.name, ARCHES[PLATFORMS[host.platform]]
        self._twin = catalog.machines[host.twin] if host.twin else None
        self.inventory = self._inventory(results)
        self._survey = survey = self.inventory.survey
        self._lacking = checks.lacking(survey, host)
        self._unfit = checks.unfit_defenses(survey, host)
        mitigations = "; ".join(f"{name}: {state}" for name, state in survey.mitigations.items())
        facts = {"CPU": survey.cpu_description, "Default kernel": survey.release}
        facts |= {"Its parameters": survey.cmdline, "Its mitigations": mitigations or "none"}
        self.info = MachineInfo(
            platform=host.platform,
            evidence="modelled" if host.twin else "measured",
            description=f"The twin {host.twin}, over SSH" if host.twin else survey.cpu_name,
            virtual=survey.virtual and not host.twin,
            facts=facts,
            twin_error=twin_error.of(self._twin.mechanisms) if self._twin else None,
        )

    def _inventory(self, results: Path | None) -> Inventory:
        return Inventory(self.file, results)

    @property
    def size_keys(self) -> list[str]:
        return ["modelled", self._twin.name] if self._twin else super().size_keys

    def tool(self, name: str) -> str:
        return self.file.tools[name]

    def _obstacle(self, setup: Setup, demands: list[Demands]) -> str | None:
        everyone = [*demands, *setup.defenses]
        for each in demands:
            if isinstance(each, Attack) and each.hazard and each.name not in self.file.hazards:
                return (
                    f"{each.name} {each.hazard}; if you can afford to lose all data on "
                    f"{self.name}, add `hazards: [{each.name}]` to {self.file.path}"
                )
        for tool in (each.tool for each in everyone if isinstance(each, Workload) and each.tool):
            if tool not in self.file.tools:
                return f"needs your own installation; give its path as `tools: {{{tool}: PATH}}`"
            if tool not in self._survey.tools_found:
                return f"{self.name} has no {self.file.tools[tool]}; correct `tools` in its file"
        for mechanism in (name for each in everyone for name in each.needs):
            if mechanism in self._lacking:
                return self._lacking[mechanism]
        for defense in setup.defenses:
            if defense.name in self._unfit:
                return self._unfit[defense.name]
        try:
            self._hygiene(setup)
        except Unsupported as error:
            return str(error)
        return unmodelled(self._twin, everyone) if self._twin else None

    def cost_obstacle(self, setup: Setup) -> str | None:
        return unmodelled_cost(self._twin, setup.defenses) if self._twin else None

    def findings(self, *, rehearse: bool = False) -> list[checks.Check]:
        consent = checks.Check("Dedicated", "yes")
        if not self.file.dedicated:
            consent = checks.Check("Dedicated", "no", NOT_DEDICATED, "all")
        self.remember()
        found = [consent, *checks.findings(self._survey, self.file)]
        if rehearse and any(check.blocks for check in found):
            found.append(checks.Check("Rehearsal", "left out", "Mend the problems above first."))
        elif rehearse:
            found += rehearsal.findings(self.inventory)
        return found

    def require(self, setups: Sequence[Setup]) -> None:
        require_dedicated(self.file)
        blocking = ["all", *["reboot"] * any(setup.own_kernel for setup in setups)]
        kernels = {self.kernel(setup) for setup in setups if setup.own_kernel}
        # One that is already built may be installed, and otherwise fails soon enough.
        unbuilt = {kernel.id for kernel in kernels if not kernel.built}
        for check in checks.findings(self._survey, self.file, max(1, len(unbuilt))):
            if check.fix and check.blocks in blocking:
                raise BadInput(f"{self.name}: {check.what}: {check.found}. {check.fix}")

    def identity(self) -> str:
        return f"{self._survey.machine_id} {self.file.cpus} {self.info.model_dump_json()}"

    def build_kernel(
        self, fragments: list[Path], series: dict[str, Path], source: Fingerprinted | None
    ) -> Recipe:
        options = self.file.kernel
        return linux.for_host(
            self.arch,
            fragments,
            series,
            host=f"{_plain(self.name)}-{_plain(self._survey.machine_id)[:8]}",
            config=self.inventory.config,
            loaded_modules=self.inventory.modules,
            source=source or self.inventory.source,
            signing=(options.key, options.certificate)
            if options.key and options.certificate
            else None,
            device_trees=self._survey.loader == "tryboot",
        )

    def recipes(self, setup: Setup) -> list[Recipe]:
        return [self.kernel(setup), *filter(None, [self._stub])] if setup.own_kernel else []

    @cached_property
    def _stub(self) -> Recipe | None:
        ours = checks_prefetch.takes_stub(self._survey) and not self.file.armstub
        return armstub.recipe() if ours else None

    def _trial(self, setup: Setup) -> Trial | None:
        if not setup.own_kernel:
            return None
        name = hashlib.sha256(f"{self.kernel(setup).key} {setup.boot_key}".encode()).hexdigest()
        return Trial(self.kernel(setup), setup.boot, name[:16], self._stub)

    def _hygiene(self, setup: Setup) -> hygiene.Hygiene:
        try:
            return hygiene.plan(
                self._survey, self.file.cpus, need_cpus=setup.cpus, need_sibling=setup.sibling
            )
        except BadInput as error:
            raise BadInput(f"{self.file.path}: {error}") from None

    def host(self, setup: Setup, *, seed: int, console: Path) -> LabHost:
        return LabHost(self.inventory, self._trial(setup), self._hygiene(setup))

    def notes(self) -> list[str]:
        now, then = self.inventory.latest, self._survey
        if (now.release, now.version) == (then.release, then.version):
            return []
        return [
            f"{self.name} has been upgraded to {now.release}, but these results began on "
            f"{then.release} and go on from it; to measure the new kernel, choose another --out"
        ]

    def remember(self) -> None:
        self.inventory.remember()

    def measured(self, setup: Setup) -> None:
        if resumption := self.inventory.resumption:
            resumption.keep(self._survey, own_kernel=setup.own_kernel)

    @property
    def borrowed(self) -> bool:
        return self.inventory.borrowed.exists()

    def finish(self) -> None:
        restore.hand_back(self.inventory)

    def reboots(self, setups: Sequence[Setup]) -> list[str]:
        found, current = [], None
        for setup in [*setups, Setup()]:
            trial = self._trial(setup)
            if (trial and trial.name) != (current and current.name):
                into = "its default kernel"
                if trial:
                    kernel = " ".join([trial.kernel.name, *trial.parameters])
                    into = f"{kernel}, once, for {setup.label}"
                found.append(f"reboot into {into}")
            current = trial
        return found

    def changes(self, setups: Sequence[Setup]) -> list[str]:
        found = [f"copy programs to {STATE}", "until the run ends: stop its timers and cron"]
        loader = restore.loader_of(self._survey)
        for setup in setups:
            if setup.own_kernel and loader:
                found += [
                    f"install {self.kernel(setup).name} in {STATE} and /lib/modules",
                    f"until the run ends: keep one kernel at a time in {loader.images}",
                    f"before each trial boot, and undone after it: {loader.changes}",
                ]
            quiet = self._hygiene(setup)
            during = [
                *quiet.changes,
                *(f"set {s.name} for {d.name}" for d in setup.defenses for s in d.settings),
            ]
            found += [f"during tests, and restored after: {change}" for change in during]
        return [*dict.fromkeys(found), *self.reboots(setups)]


class TypicalTarget(LabTarget):
    """It stands in for a host in a dry run. `why` says why the real one does not."""

    def __init__(self, host: HostFile, catalog: Catalog, why: str) -> None:
        super().__init__(host.model_copy(update={"cpus": None}), catalog)
        self._why = why

    def _inventory(self, results: Path | None) -> Inventory:
        return TypicalInventory(self.file)

    def require(self, setups: Sequence[Setup]) -> None:
        return

    def remember(self) -> None:
        raise BadInput(self._why)

    def notes(self) -> list[str]:
        typical = f"a typical {self.file.platform} host ({self._survey.cpu_name})"
        return [f"this is the plan for {typical}, not for yours: {self._why}"]
