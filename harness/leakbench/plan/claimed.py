# SPDX-License-Identifier: MIT
"""What has to run to check a claim, and where."""

from collections.abc import Iterator

from leakbench.catalog.experiments import LeakageStudy, OverheadStudy, Study
from leakbench.catalog.index import Catalog, check_name
from leakbench.catalog.manifests import Defense, Tier
from leakbench.errors import BadInput
from leakbench.plan.request import Request
from leakbench.results.claim import Claim


def claims(catalog: Catalog, request: Request) -> list[Claim]:
    for name in request.claims:
        check_name(name, catalog.claims, "claim", "--claim")
    if request.claims and (
        request.attacks or request.victims or request.workloads or request.defenses
    ):
        raise BadInput("--claim chooses its attack, workload and defense; leave those options out")
    return [catalog.claims[name] for name in dict.fromkeys(request.claims)]


def studies(catalog: Catalog, request: Request) -> list[Study]:
    return [
        _study(catalog, claim).model_copy(
            update={"machines": claim.machines or request.machines or places(catalog, claim)}
        )
        for claim in claims(catalog, request)
    ]


def _study(catalog: Catalog, claim: Claim) -> Study:
    """The smallest study that gives the claim's row."""
    fields = {
        "defenses": [name for name in claim.defenses if name != claim.baseline],
        "kernel": "alone" if claim.params.get("kernel") == "alone" else "shared",
        "boot": str(claim.params.get("boot", "")).split(),
        "victims": [claim.params["victim"]] if "victim" in claim.params else [],
    }
    if claim.workload:
        scope = claim.params.get("scope", "host")
        own = {"workloads": [claim.workload], "baseline": claim.baseline, "scope": scope}
        return OverheadStudy.model_validate(fields | own)
    attack = catalog.attacks[claim.attack or ""]
    params = {name: [value] for name, value in claim.params.items() if name in attack.params}
    return LeakageStudy.model_validate(fields | {"attacks": [attack.name], "params": params})


def places(catalog: Catalog, claim: Claim) -> list[str]:
    """Its own machines and platforms, or else those of the studies like it. None means all."""
    alike = [*_alike(catalog, claim)]
    if claim.machines or not all(each.machines for each in alike):
        return claim.machines
    return list(dict.fromkeys(name for each in alike for name in each.machines))


def tier(catalog: Catalog, named: list[Claim]) -> Tier:
    """The quick one only where a study shows that it has all that the claims need."""
    quick = all(
        claim.attack
        or (
            "quick" not in claim.not_comparable
            and any(each.tier == "quick" for each in _alike(catalog, claim))
        )
        for claim in named
    )
    return "quick" if quick else "full"


def platform(catalog: Catalog, named: list[Claim]) -> str:
    """The first that suits them all, those that need no lab before the others."""
    order = list(dict.fromkeys(["local", "twin", *catalog.platforms]))
    for claim in named:
        its = ["twin" if name in catalog.machines else name for name in places(catalog, claim)]
        if not its and any(each.changes_host for each in _defenses(catalog, claim)):
            its = [name for name in catalog.platforms if name != "local"]
        order = [name for name in order if name in its or not its]
        if not order:
            raise BadInput(f"--claim {claim.id} needs another platform than the rest; run it apart")
    return order[0]


def _defenses(catalog: Catalog, claim: Claim) -> list[Defense]:
    return [each for name in claim.defenses for each in catalog.stack(name, claim.id)]


def _alike(catalog: Catalog, claim: Claim) -> Iterator[Study]:
    """The studies that name its subject and its defenses, on its kernel."""
    wanted = _study(catalog, claim)
    for each in (
        each for experiment in catalog.experiments.values() for each in experiment.studies
    ):
        if (
            {*wanted.subjects} <= {*each.subjects}
            and {*wanted.defenses} <= {*each.defenses}
            and (each.kernel, each.boot) == (wanted.kernel, wanted.boot)
            and each.uses_guests == wanted.uses_guests
        ):
            yield each
