# SPDX-License-Identifier: MIT
"""Jobs that synthesise Rocket's tile, which the whole of the rtl's full tier includes."""

from collections.abc import Iterator

from leakbench.build import tile
from leakbench.catalog.index import Catalog
from leakbench.hosts.rtl.target import RtlTarget
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target
from leakbench.plan.job import Job, digest
from leakbench.plan.request import Request
from leakbench.results.plan import Test
from leakbench.results.summary import UNDEFENDED


def jobs(catalog: Catalog, request: Request, target: Target) -> Iterator[Job]:
    named = (request.attacks, request.workloads, request.victims, request.defenses, request.claims)
    if not isinstance(target, RtlTarget) or request.tier != "full" or any(named):
        return
    for circuit in (each for each in catalog.circuits.values() if not each.sources):
        for form in circuit.forms:
            recipe = tile.recipe(circuit, form)
            inputs = [recipe.id, circuit.model_dump(mode="json", include={"published"})]
            test = Test(
                id=f"{target.name}.{circuit.name}.{form}.{digest(inputs)}",
                kind="circuit",
                subject=circuit.name,
                machine=target.name,
                defense=UNDEFENDED,
                params={"form": form},
                group=f"{target.name} Circuit {circuit.name}",
            )
            yield Job(target, Setup(), request.seed, [recipe], [test], circuit=circuit)
