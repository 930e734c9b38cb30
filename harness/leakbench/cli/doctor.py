# SPDX-License-Identifier: MIT
"""`leakbench doctor`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from leakbench.cli.options import Json
from leakbench.errors import BadInput

if TYPE_CHECKING:
    from collections.abc import Iterator

    from leakbench.catalog.index import Catalog
    from leakbench.hosts.target import Target
    from leakbench.preflight import Check


def doctor(
    platform: Annotated[str | None, typer.Option(help="Only this platform.")] = None,
    machine: Annotated[list[str] | None, typer.Option(help="Only this machine. Repeats.")] = None,
    as_json: Json = False,
    rehearse: Annotated[
        bool,
        typer.Option("--rehearse", help="Also try a trial boot of each lab host's own kernel."),
    ] = False,
) -> None:
    """Say what each platform can run, why not the rest, and how to fix what is missing."""
    from leakbench import preflight
    from leakbench.catalog.index import Catalog
    from leakbench.hosts.lab.target import LabTarget

    catalog = Catalog()
    ours = preflight.findings()
    notes: list[str] = []
    machines = [
        (target, target.findings(rehearse=rehearse) if isinstance(target, LabTarget) else [])
        for target in _targets(catalog, platform, machine or [], ours, notes)
    ]
    if rehearse and not any(checks for _, checks in machines):
        ours.append(preflight.required("Rehearsal", "no lab host", "Name one that can be reached."))
    if as_json:
        described = {
            target.name: target.info.model_dump()
            | {"checks": [*map(_as_dict, checks)], "obstacles": _obstacles(catalog, target)}
            for target, checks in machines
        }
        typer.echo(json.dumps({"checks": [*map(_as_dict, ours)], "machines": described}, indent=1))
    else:
        typer.echo("\n".join(map(str, ours)))
        for target, checks in machines:
            info, obstacles = target.info, _obstacles(catalog, target)
            labels = ", ".join([info.platform, info.evidence, *["virtual"] * info.virtual])
            lines = [f"\n{target.name} ({labels}): {info.description}", *map(str, checks)]
            lines += [f"  can run: {', '.join(name for name, why in obstacles.items() if not why)}"]
            lines += [f"  cannot run {name}: {why}" for name, why in obstacles.items() if why]
            typer.echo("\n".join(lines))
        for note in notes:
            typer.echo(f"\n{note}")
    theirs = [check for _, checks in machines for check in checks]
    raise typer.Exit(int(any(check.blocks for check in [*ours, *theirs])))


def _targets(
    catalog: "Catalog",
    platform: str | None,
    names: list[str],
    problems: "list[Check]",
    notes: list[str],
) -> "Iterator[Target]":
    """A host that cannot be reached joins `problems`, and does not hide the others."""
    from leakbench.catalog.index import check_name
    from leakbench.hosts.lab import hostfile
    from leakbench.hosts.lab.target import LabTarget
    from leakbench.plan.request import Request
    from leakbench.plan.targets import targets
    from leakbench.preflight import required

    if platform:
        check_name(platform, catalog.platforms, "platform", "--platform")
    hosts = hostfile.find(platform) if platform in (None, *hostfile.PLATFORMS) else {}
    places = {"local": "local", "rtl": "rtl"} | dict.fromkeys(catalog.machines, "twin")
    places |= {name: str(host.platform) for name, host in hosts.items()}
    places = {name: place for name, place in places.items() if platform in (None, place)}
    for name in names:
        check_name(name, places, "machine", "--machine")
    for name in names or places:
        try:
            if name in hosts:  # as it is now, whatever a results folder remembers
                yield LabTarget(hosts[name], catalog)
            else:
                yield from targets(catalog, Request(platform=places[name], machines=[name]))
        except BadInput as error:
            problems.append(required(name, "cannot be used", str(error)))
    if not (platform or names):
        for lab in sorted(set(hostfile.PLATFORMS) - set(places.values())):
            notes.append(f"{lab}: no host file; `leakbench doctor --platform {lab}` shows one")


def _obstacles(catalog: "Catalog", target: "Target") -> dict[str, str | None]:
    from leakbench.hosts.setup import Setup

    found = {name: target.obstacle(Setup(), [each]) for name, each in catalog.attacks.items()}
    found |= {name: target.obstacle(Setup(), [each]) for name, each in catalog.workloads.items()}
    return found | {n: target.obstacle(Setup((d,)), []) for n, d in catalog.defenses.items()}


def _as_dict(check: "Check") -> dict[str, str]:
    return {"what": check.what, "found": check.found, "fix": check.fix}
