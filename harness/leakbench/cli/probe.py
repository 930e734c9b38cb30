# SPDX-License-Identifier: MIT
"""`leakbench probe`."""

import json
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakbench.cli.options import Json
from leakbench.errors import BadInput

if TYPE_CHECKING:
    from leakbench.catalog.index import Catalog
    from leakbench.catalog.machines import Machine
    from leakbench.hosts.target import Target


def probe(
    platform: Annotated[str, typer.Option(help="Where to run.")] = "local",
    machine: Annotated[list[str] | None, typer.Option(help="Only this machine. Repeats.")] = None,
    defense: Annotated[str, typer.Option(help="A defense, or a+b.")] = "none",
    seed: Annotated[
        int, typer.Option(min=0, max=2**63 - 1, help="Seeds the order of loads, and the twin.")
    ] = 1,
    as_json: Json = False,
    machine_file: Annotated[
        Path | None,
        typer.Option(metavar="NAME.yaml", help="Also write a twin machine file with the findings."),
    ] = None,
) -> None:
    """Find a platform's cache sizes, latencies, timer step and prefetchers, from timing alone."""
    from leakbench import paths
    from leakbench.build import supply
    from leakbench.catalog.index import Catalog
    from leakbench.hosts.setup import Setup
    from leakbench.plan.request import Request
    from leakbench.plan.targets import targets
    from leakbench.storage import write_atomic
    from leakbench.tools.probe import machine_file as probed
    from leakbench.tools.probe import text
    from leakbench.tools.probe.survey import Probe

    catalog = Catalog()
    chosen = targets(catalog, Request(platform=platform, machines=machine or []))
    setup = Setup.of(catalog.stack(defense, "--defense"))
    for target in list(chosen):
        if platform == "twin" and "flush" not in catalog.machines[target.name].mechanisms:
            reason = f"{target.name} cannot flush a line, which the probe has to"
            if machine:
                raise BadInput(f"--machine: {reason}")
            typer.echo(f"leakbench: {reason}; leaving it out", err=True)
            chosen.remove(target)
        elif obstacle := target.obstacle(setup, []):
            raise BadInput(f"--defense {defense}: {obstacle}")

    template = machine_file and _template(machine_file, chosen, catalog)
    found = []
    for target in chosen:
        prober = Probe(target, setup)
        supply.build(prober.recipes)
        console = paths.cache() / "logs" / f"probe-{uuid.uuid4().hex[:8]}.console.log"
        console.parent.mkdir(exist_ok=True)
        found.append(prober.run(seed=seed, console=console))
        console.unlink(missing_ok=True)
    if as_json:
        typer.echo(json.dumps([each.model_dump() for each in found], indent=1))
    else:
        typer.echo("\n\n".join(map(text.describe, found)))
    if machine_file and template:
        write_atomic(machine_file, probed.text(found[0], template, machine_file.stem))
        typer.echo(f"Machine file: {machine_file}", err=as_json)


def _template(file: Path, chosen: "list[Target]", catalog: "Catalog") -> "Machine":
    """Refuses what would go wrong only after the probe."""
    from leakbench.catalog import reader
    from leakbench.catalog.machines import Machine
    from leakbench.tools.probe.machine_file import TEMPLATES

    if len(chosen) != 1:
        raise BadInput("--machine-file describes one machine; name it with --machine")
    if file.suffix != ".yaml" or file.exists() or file.stem in catalog.machines:
        raise BadInput(f"--machine-file {file}: choose a new name that ends in .yaml")
    if (arch := chosen[0].arch.name) not in TEMPLATES:
        raise BadInput(f"--machine-file is for {' and '.join(TEMPLATES)}, not {arch}")
    template = catalog.machines[TEMPLATES[arch]]
    reader.validate(template.model_dump() | {"name": file.stem}, Machine, f"--machine-file {file}")
    return template
