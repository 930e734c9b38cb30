# SPDX-License-Identifier: MIT
"""The manifests that a plan rests on. The rest of a user's folders is nobody else's business."""

from collections.abc import Iterator, Mapping

from leakbench import paths
from leakbench.catalog.experiments import EVERY, Experiment
from leakbench.catalog.index import Catalog
from leakbench.catalog.manifests import Attack, Manifest, Victim, Workload
from leakbench.plan.planner import Plan


def manifests(plan: Plan) -> list[Manifest]:
    catalog, request = plan.catalog, plan.request
    tests = [test for job in plan.planned for test in job.tests]
    subjects = {test.subject for test in tests}
    kinds: dict[str, Mapping[str, Manifest]] = {
        "attack": catalog.attacks,
        "workload": catalog.workloads,
        "circuit": catalog.circuits,
    }
    waiting = [kinds[test.kind][test.subject] for test in tests]
    victims = {test.victim for test in tests if test.victim}
    waiting += [catalog.victims[name] for name in sorted(victims)]
    waiting += [catalog.brief] if request.brief else []
    for name in request.defenses:
        waiting += catalog.stack(name, "run")
    waiting += [defense for job in plan.planned for defense in job.setup.defenses]
    # A shared kernel also holds the series of defenses that no test turns on.
    inputs = [source for recipe in plan.recipes.values() for source in recipe.inputs.values()]
    for defense in catalog.defenses.values():
        parts = (defense.kernel.patches, defense.kernel.config) if defense.kernel else ()
        if any(defense.folder / part in inputs for part in parts if part):
            waiting.append(defense)
    for experiment in catalog.experiments.values():
        named = {name for study in experiment.studies for name in study.subjects}
        named |= {claim.attack or claim.workload or "" for claim in experiment.claims}
        if named & {EVERY, *subjects}:
            waiting.append(experiment)

    # A user's manifest loads only if all that it names is there. The shipped ones always are.
    found: dict[object, Manifest] = {}
    own = paths.search_path()[1:]
    while waiting:
        manifest = waiting.pop()
        if manifest.path not in found:
            found[manifest.path] = manifest
            if isinstance(manifest, Attack | Workload) or any(
                map(manifest.path.is_relative_to, own)
            ):
                waiting += _named_by(manifest, catalog)
    return sorted(found.values(), key=lambda manifest: manifest.path)


def _named_by(manifest: Manifest, catalog: Catalog) -> Iterator[Manifest]:
    if isinstance(manifest, Attack | Workload) and manifest.victim:
        yield catalog.victims[manifest.victim]
    if isinstance(manifest, Victim):
        yield from (catalog.attacks[name] for name in manifest.attacks)
    if not isinstance(manifest, Experiment):
        return
    stacks = [name for claim in manifest.claims for name in claim.defenses]
    for leakage in manifest.leakage:
        yield from (catalog.attacks[name] for name in leakage.attacks if name != EVERY)
        yield from (catalog.victims[name] for name in leakage.victims)
        stacks += [name for name in leakage.defenses if name != EVERY]
    for overhead in manifest.overhead:
        yield from (catalog.workloads[name] for name in overhead.workloads)
        stacks += [*overhead.defenses, overhead.baseline]
    for claim in manifest.claims:
        yield (
            catalog.attacks[claim.attack]
            if claim.attack
            else catalog.workloads[claim.workload or ""]
        )
    for name in stacks:
        yield from catalog.stack(name, str(manifest.path))
