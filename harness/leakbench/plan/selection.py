# SPDX-License-Identifier: MIT
"""Which comparisons a request asks of a machine: the experiments, narrowed by the filters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from leakbench import paths
from leakbench.catalog.experiments import GUEST, LeakageStudy, OverheadStudy, Study, spelt_out
from leakbench.catalog.index import Catalog, check_name
from leakbench.catalog.manifests import Attack, Defense, Workload
from leakbench.errors import BadInput
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target
from leakbench.plan import claimed
from leakbench.plan.request import Request


@dataclass
class Comparison:
    """One attack or workload, undefended and under each of `stacks`."""

    subject: Attack | Workload
    params: dict[str, str]
    baseline: Setup
    stacks: list[tuple[Defense, ...]] = field(default_factory=list)
    victim: str | None = None  # in place of the attack's own
    against: tuple[Defense, ...] = ()  # defenses that stand in for the undefended side

    @property
    def against_name(self) -> str:
        return "+".join(f"{each.name}:{each.variant}".removesuffix(":") for each in self.against)

    @property
    def reference(self) -> "Comparison | None":
        """The same attack on its own victim, which has to leak for another's `no-leak` to count."""
        other = self.victim and isinstance(self.subject, Attack)
        return replace(self, stacks=[], victim=None) if other else None

    @property
    def key(self) -> str:
        kind = type(self.subject).__name__
        words = [kind, self.subject.name, *self.params.values(), self.baseline.kernel]
        words += [f"tree={self.baseline.tree_of.name}"] if self.baseline.tree_of else []
        words += [f"victim={self.victim}"] if self.victim else []
        words += [f"against={self.against_name}"] if self.against else []
        return " ".join([*words, *self.baseline.baseline_boot])


def comparisons(catalog: Catalog, request: Request, target: Target) -> list[Comparison]:
    for name in request.attacks:
        check_name(name, catalog.attacks, "attack", "--attack")
    for name in request.workloads:
        check_name(name, catalog.workloads, "workload", "--workload")
    asked = [catalog.stack(name, "--defense") for name in request.defenses]

    found = _studied(catalog, request, target)
    if target.info.platform != "twin":
        found = [each for each in found if not _unasked_hazard(each.subject, request)]
    if request.attacks or request.workloads:
        found = _named_subjects(catalog, request, found)
    if request.victims:
        found = _named_victims(catalog, request, found)
    named = bool(request.attacks or request.workloads or request.victims)
    found = [part for each in _named_defenses(found, asked, named) for part in _by_kernel(each)]
    if request.victims and not request.attacks:
        found = [each for each in found if not _blind_to_defense(each)]
    return _merge(iter([*(each.reference for each in found if each.reference), *found]))


def _blind_to_defense(comparison: Comparison) -> bool:
    """This test was not asked for by name, so it is left out where it could only be unsupported."""
    traces = isinstance(comparison.subject, Attack) and comparison.subject.traces
    defenses = (each for stack in comparison.stacks for each in stack)
    return bool(traces) and not all(each.only_compiles for each in defenses)


def _unasked_hazard(subject: Attack | Workload, request: Request) -> bool:
    """On real hardware, an attack that can damage it runs only when it is named."""
    hazardous = isinstance(subject, Attack) and bool(subject.hazard)
    return hazardous and subject.name not in request.attacks


def shares(
    catalog: Catalog, request: Request, targets: Sequence[Target]
) -> Iterator[tuple[Target, Request]]:
    """A defense that is named alone goes only to the machines that study it, if any does."""
    narrowed = request.attacks or request.workloads or request.victims or request.machines
    if narrowed or not request.defenses:
        yield from ((target, request) for target in targets)
        return
    studied = {
        target: [stack for each in _studied(catalog, request, target) for stack in each.stacks]
        for target in targets
    }
    homes: dict[str, list[Target]] = {}
    for name in request.defenses:
        stack = catalog.stack(name, "--defense")
        homes[name] = [target for target in targets if stack in studied[target]]
    for target in targets:
        here = [name for name, its in homes.items() if target in its or not its]
        if here:
            yield target, request.model_copy(update={"defenses": here})


def _studied(catalog: Catalog, request: Request, target: Target) -> list[Comparison]:
    experiments = [*catalog.experiments.values()]
    if request.brief:
        shipped = paths.shipped() / "experiments"
        experiments = [catalog.brief, *(each for each in experiments if each.folder != shipped)]
    studies = claimed.studies(catalog, request) or [
        *(study for each in experiments for study in each.leakage),
        *(study for each in experiments for study in each.overhead),
    ]
    return _merge(
        comparison
        for study in studies
        if _applies(study, request, target)
        for comparison in _expand(catalog, study)
    )


def _by_kernel(comparison: Comparison) -> list[Comparison]:
    """A defense that cannot be turned off in its image needs another image as its baseline."""
    baseline, against = comparison.baseline, comparison.against
    return [
        replace(comparison, baseline=baseline.suited_to((*stack, *against)), stacks=[stack])
        for stack in comparison.stacks
    ] or [comparison]


def _named_victims(catalog: Catalog, request: Request, found: list[Comparison]) -> list[Comparison]:
    """Only the named victims. One that no experiment has meets its attacks with their defaults."""
    kept = [each for each in found if request.workloads and isinstance(each.subject, Workload)]
    for name in dict.fromkeys(request.victims):
        check_name(name, catalog.victims, "victim", "--victim")
        planned = [each for each in found if each.victim == name and each.reference]
        attacks = request.attacks or catalog.victims[name].attacks
        if attacks and not planned:
            planned += _expand(catalog, LeakageStudy(attacks=attacks, victims=[name]))
        had = {each.subject.name for each in planned}
        usual = [key for key, its in catalog.attacks.items() if its.any_victim and key not in had]
        if usual and not request.attacks:
            planned += _expand(catalog, LeakageStudy(attacks=usual, victims=[name]))
        kept += planned
    return kept


def _applies(study: Study, request: Request, target: Target) -> bool:
    here = not study.machines or {target.name, target.info.platform} & set(study.machines)
    return bool(here) and request.includes(study.tier, brief=study.brief)


def _expand(catalog: Catalog, study: Study) -> Iterator[Comparison]:
    baseline = Setup(kernel=study.kernel, baseline_boot=tuple(study.boot))
    names = spelt_out(study.defenses, catalog.defenses)
    stacks = [stack for name in names if (stack := catalog.stack(name, "defenses"))]
    if isinstance(study, OverheadStudy):
        against = catalog.stack(study.baseline, "baseline")
        baseline = baseline.suited_to(against)
        where: dict[str, str] = {"scope": GUEST} if study.scope == GUEST else {}
        for workload in (catalog.workloads[name] for name in study.workloads):
            if study.victims and not workload.victim:
                raise BadInput(f"{workload.name} is linked with no victim; leave `victims` out")
            own: Sequence[str | None] = study.victims or (workload.victim,)
            for name in own:
                linked = None if name == workload.victim else name
                yield Comparison(workload, where, baseline, list(stacks), linked, against)
    elif isinstance(study, LeakageStudy):
        for attack in (catalog.attacks[name] for name in spelt_out(study.attacks, catalog.attacks)):
            if study.victims and not attack.victim:
                raise BadInput(f"{attack.name} counts events and takes no victim; leave that out")
            victims: Sequence[str | None] = study.victims or (attack.victim,)
            for params in attack.every_form if study.every_form else attack.forms(study.params):
                for victim in victims:
                    other = None if victim == attack.victim else victim
                    yield Comparison(attack, params, baseline, list(stacks), other)


def _merge(found: Iterator[Comparison]) -> list[Comparison]:
    merged: dict[str, Comparison] = {}
    for comparison in found:
        first = merged.setdefault(comparison.key, replace(comparison, stacks=[]))
        for stack in comparison.stacks:
            if stack not in first.stacks:
                first.stacks.append(stack)
    return list(merged.values())


def _named_subjects(
    catalog: Catalog, request: Request, found: list[Comparison]
) -> list[Comparison]:
    """Only the named attacks and workloads. One that no experiment has runs with its defaults."""
    studies: list[Study] = [LeakageStudy(attacks=[name]) for name in dict.fromkeys(request.attacks)]
    studies += [OverheadStudy(workloads=[name]) for name in dict.fromkeys(request.workloads)]
    kept = []
    for default in (next(_expand(catalog, study)) for study in studies):
        kept += [each for each in found if each.subject is default.subject] or [default]
    return kept


def _named_defenses(
    found: list[Comparison], asked: Sequence[tuple[Defense, ...]], subjects_named: bool
) -> list[Comparison]:
    """Only the named defenses. Where no experiment says what one meets, it meets everything."""
    if not asked:
        return found
    planned = [(each, stack) for each in found for stack in each.stacks]

    def meets(comparison: Comparison, stack: tuple[Defense, ...]) -> bool:
        peers = [each for each, its in planned if its == stack]
        if subjects_named:
            peers = [each for each in peers if each.subject is comparison.subject]
        return any(each is comparison for each in peers) if peers else not comparison.against

    # Only a study can say that a defense is a fair baseline for another.
    found = [*found, *(replace(each, against=()) for each in found if each.against)]
    unique = [stack for index, stack in enumerate(asked) if stack and stack not in asked[:index]]
    for comparison in found:
        comparison.stacks = [stack for stack in unique if meets(comparison, stack)]
    return [each for each in found if each.stacks or () in asked]
