# SPDX-License-Identifier: MIT
"""Finding every manifest on the search path, and checking the names that they use."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from leakbench import paths
from leakbench.catalog import fitting, parts, reader
from leakbench.catalog.circuits import Circuit
from leakbench.catalog.experiments import EVERY, Experiment, LeakageStudy, OverheadStudy, Study
from leakbench.catalog.machines import Machine
from leakbench.catalog.manifests import (
    Attack,
    Defense,
    Demands,
    Manifest,
    Stops,
    Variant,
    Victim,
    Workload,
)
from leakbench.catalog.overlay import overlaid
from leakbench.errors import BadInput, suggest
from leakbench.formats.benchmarks import FORMATS
from leakbench.results.claim import Claim
from leakbench.results.summary import UNDEFENDED, VARIANT

Found = TypeVar("Found", bound=Manifest | Machine)

# What an attack, workload or defense may say that it needs.
MECHANISMS = (
    "cache",
    "cat",
    "dram",
    "flush",
    "kvm",
    "l1d",
    "l1d-flush",
    "l1i",
    "llc",
    "out-of-order",
    "prefetch-control",
    "sms-prefetcher",
    "smt",
    "smt-contention",  # siblings competing for execution units, which no twin models
    "speculation",
    "stride-prefetcher",
    "tlb",
)


def check_name(name: str, valid: Collection[str], kind: str, where: str) -> None:
    if name not in valid:
        raise BadInput(f"{where}: unknown {kind} '{name}'; {suggest(name, valid)}")


class Catalog:
    def __init__(self, roots: Sequence[Path] | None = None) -> None:
        self._roots = paths.search_path() if roots is None else roots
        for root in self._roots:
            if not root.is_dir():
                raise BadInput(f"LEAKBENCH_PATH: {root} is not a folder; correct or remove it")
        self.attacks = self._find(Attack, "attacks/*/attack.yaml")
        self.victims = self._find(Victim, "attacks/victims/*/victim.yaml")
        self.workloads = self._find(Workload, "workloads/*/workload.yaml")
        self.defenses = self._find(Defense, "defenses/**/*defense.yaml")
        self.circuits = self._find(Circuit, "defenses/**/circuit.yaml")
        self.experiments = self._find(Experiment, "experiments/*.yaml")
        self.parts = self._find(parts.Part, parts.SHIPPED, "defenses/**/part.yaml")
        self.machines = self._find(Machine, "platforms/twin/machines/*.yaml")
        self.platforms = sorted(
            p.parent.name for p in paths.shipped().glob("platforms/*/config.yaml")
        )
        self.claims: dict[str, Claim] = {}
        self._check()

    @cached_property
    def brief(self) -> Experiment:
        """What `run --brief` takes of the shipped experiments."""
        path = paths.shipped() / "experiments" / "selections" / "brief.yaml"
        selection = reader.read(path, Experiment)
        selection._path = path
        self._check_experiment(selection)
        return selection

    def stack(self, name: str, where: str) -> tuple[Defense, ...]:
        """The defenses that `a+b:variant` stands for."""
        parts = sorted(set(name.split("+")) - {UNDEFENDED})
        stack = tuple(self._defense(part, where) for part in parts)
        if len({defense.name for defense in stack}) < len(stack):
            raise BadInput(f"{where}: '{name}' stacks a defense on itself; choose one variant")
        for field in ("cc", "protect"):
            if len(both := [d.name for d in stack if getattr(d, field)]) > 1:
                raise BadInput(f"{where}: {' and '.join(both)} both set `{field}`; run them apart")
        if len(both := [d.name for d in stack if d.kernel and d.kernel.own_tree]) > 1:
            raise BadInput(f"{where}: {' and '.join(both)} both name a kernel tree; run them apart")
        return stack

    def _defense(self, text: str, where: str) -> Defense:
        name, colon, variant = text.partition(":")
        if name not in self.defenses:
            raise BadInput(
                f"{where}: unknown defense '{text}'; {suggest(name, [*self.defenses, UNDEFENDED])}"
            )
        if not colon:
            return self.defenses[name]
        check_name(variant, self.defenses[name].variants, f"{name} variant", where)
        return self.defenses[name].as_variant(variant)

    def _find(self, model: type[Found], *patterns: str) -> dict[str, Found]:
        found: dict[str, Found] = {}
        files: dict[str, Path] = {}
        globs = (sorted(root.glob(pattern)) for root in self._roots for pattern in patterns)
        for path in (path for matches in globs for path in matches):
            manifest = reader.read(path, model)
            if manifest.name in found and not getattr(found[manifest.name], "replaceable", False):
                first = files[manifest.name]
                raise BadInput(f"{path}: name: '{manifest.name}' is taken by {first}; rename it")
            if isinstance(manifest, Manifest):
                manifest._path = path
            elif isinstance(manifest, Machine):
                manifest._parts = self.parts
                fitting.check(manifest, str(path))
            found[manifest.name], files[manifest.name] = manifest, path
        return found

    def _check(self) -> None:
        for attack in self.attacks.values():
            if attack.victim:
                check_name(attack.victim, self.victims, "victim", f"{attack.path}: victim")
            options = [option for values in attack.params.values() for option in values.values()]
            self._check_needs([attack, *options], attack.path)
        for victim in self.victims.values():
            self._check_needs([victim], victim.path)
            for name in victim.attacks:
                check_name(name, self.attacks, "attack", f"{victim.path}: attacks")
        for workload in self.workloads.values():
            self._check_needs([workload], workload.path)
            for key in workload.sizes:
                places = ["measured", "modelled", *self.platforms, *self.machines]
                check_name(key, places, "platform", f"{workload.path}: sizes")
            if workload.victim:
                check_name(workload.victim, self.victims, "victim", f"{workload.path}: victim")
            for name, benchmark in workload.benchmarks.items():
                where = f"{workload.path}: benchmarks.{name}.output"
                check_name(benchmark.output, FORMATS, "output format", where)
        for defense in self.defenses.values():
            self._check_needs([defense], defense.path)
            for use in [defense, *defense.variants.values()]:
                self._check_stops(use.stops, f"{defense.path}: stops")
                self._check_mechanisms(use.cost_needs, f"{defense.path}: cost_needs")
                if use.machine:
                    self._check_overlay(defense, use)
            if defense.name == UNDEFENDED:
                raise BadInput(f"{defense.path}: name: '{UNDEFENDED}' is the baseline; rename it")
        for name, experiment in [*self.experiments.items()]:
            try:
                self._check_experiment(experiment)
            except BadInput:
                # What it names may have given way to the user's own, which has other variants.
                if not (experiment.replaceable and self._roots[1:]):
                    raise
                del self.experiments[name]

    def _check_overlay(self, defense: Defense, use: Variant) -> None:
        """It need not suit every machine, but one that suits none is a mistake."""
        errors = []
        for machine in (its for its in self.machines.values() if defense.suits(its.arch)):
            try:
                overlaid(machine, use.machine, f"{defense.path}: machine")
                return
            except BadInput as error:
                errors.append(error)
        raise errors[0]

    def _check_stops(self, stops: Stops, where: str) -> None:
        for name, limits in stops.items():
            check_name(name, self.attacks, "attack", where)
            known: dict[str, Collection[str]] = {
                "victim": self.victims,
                **self.attacks[name].params,
            }
            for param, values in limits.items():
                check_name(param, known, f"{name} parameter", f"{where}.{name}")
                for value in values:
                    check_name(value, known[param], param, f"{where}.{name}.{param}")

    def _check_needs(self, demands: Iterable[Demands], path: Path) -> None:
        self._check_mechanisms((name for each in demands for name in each.needs), f"{path}: needs")

    def _check_mechanisms(self, names: Iterable[str], where: str) -> None:
        known = {*MECHANISMS, *(name for part in self.parts.values() for name in part.mechanisms)}
        for name in names:
            check_name(name, known, "mechanism", where)

    def _check_experiment(self, experiment: Experiment) -> None:
        for index, leakage in enumerate(experiment.leakage):
            self._check_leakage(leakage, f"{experiment.path}: leakage.{index}")
        for index, overhead in enumerate(experiment.overhead):
            where = f"{experiment.path}: overhead.{index}"
            self._check_study(overhead, where)
            for name in overhead.workloads:
                check_name(name, self.workloads, "workload", f"{where}.workloads")
            self._check_baseline(overhead, f"{where}.baseline")

        for index, claim in enumerate(experiment.claims):
            self._add_claim(claim, f"{experiment.path}: claims.{index}")

    def _add_claim(self, claim: Claim, where: str) -> None:
        if self.claims.setdefault(claim.id, claim) is not claim:
            raise BadInput(f"{where}.id: another claim is called '{claim.id}'; rename this one")
        self._check_study(Study(defenses=claim.defenses, machines=claim.machines), where)
        if claim.workload:
            check_name(claim.workload, self.workloads, "workload", f"{where}.workload")
        if not claim.attack:
            return
        check_name(claim.attack, self.attacks, "attack", f"{where}.attack")
        known: dict[str, Collection[str]] = {"victim": self.victims, "kernel": ["alone"]}
        known |= {"tree": self.defenses, **self.attacks[claim.attack].params}
        for param, value in claim.params.items():
            check_name(param, [*known, "boot", VARIANT], "parameter", f"{where}.params")
            if param in known:
                check_name(str(value), known[param], param, f"{where}.params.{param}")

    def _check_leakage(self, study: LeakageStudy, where: str) -> None:
        named = [name for name in study.defenses if name != EVERY]
        self._check_study(study.model_copy(update={"defenses": named}), where)
        for name in study.attacks:
            known: dict[str, list[str]] = {}
            if name != EVERY:
                check_name(name, self.attacks, "attack", f"{where}.attacks")
            for attack in self.attacks.values() if name == EVERY else [self.attacks[name]]:
                for param, options in attack.params.items():
                    known.setdefault(param, []).extend(options)
            for param, values in study.params.items():
                check_name(param, known, f"{name} parameter", f"{where}.params")
                for value in values:
                    check_name(value, known[param], param, f"{where}.params.{param}")

    def _check_baseline(self, study: OverheadStudy, where: str) -> None:
        if not (baseline := self.stack(study.baseline, where)):
            return
        if baseline in (self.stack(name, where) for name in study.defenses):
            raise BadInput(f"{where}: '{study.baseline}' is in `defenses` too; remove it there")
        for name in study.workloads:
            if not self.workloads[name].compared:
                raise BadInput(f"{where}: {name} gives findings, not costs; study it apart")

    def _check_study(self, study: Study, where: str) -> None:
        for name in study.defenses:
            self.stack(name, f"{where}.defenses")
        for name in study.victims:
            check_name(name, self.victims, "victim", f"{where}.victims")
        for name in study.machines:
            check_name(name, [*self.machines, *self.platforms], "machine", f"{where}.machines")
