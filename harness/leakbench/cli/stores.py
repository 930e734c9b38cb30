# SPDX-License-Identifier: MIT
"""`leakbench stores`."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakbench.cli.options import Json
from leakbench.errors import LeakbenchError, printable

if TYPE_CHECKING:
    from leakbench.tools.stores import Trace


def stores(
    command: Annotated[list[str], typer.Argument(metavar="-- PROGRAM [ARGS]...")],
    function: Annotated[
        list[str] | None, typer.Option(help="Only this function and all that it calls. Repeats.")
    ] = None,
    silent: Annotated[
        int | None,
        typer.Option(metavar="WIDTH", help="Report stores that leave WIDTH bytes unchanged."),
    ] = None,
    as_json: Json = False,
    fail: Annotated[
        bool,
        typer.Option(
            "--fail",
            help="Exit with 1 if a store other than a control store repeats, "
            "or if a real CPU may run other code.",
        ),
    ] = False,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="FUNCTION", help="Its repeats do not fail. A pattern. Repeats."),
    ] = None,
    allow_dispatch: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Accept the emulated CPU's code for this function or file. A pattern. Repeats.",
        ),
    ] = None,
) -> None:
    """Emulate a program, and report the stores that make a 16-byte block repeat."""
    from leakbench.tools.stores import trace

    program = Path(command[0])
    if not program.exists():
        program = Path(shutil.which(command[0]) or program)
    found = trace(
        program,
        command[1:],
        function or [],
        silent,
        allow=allow or [],
        allow_dispatch=allow_dispatch or [],
    )
    what = "are silent" if silent else "repeat a block"
    if as_json:
        verdict = {"repeats": found.repeats, "passed": found.passed}
        typer.echo(json.dumps(asdict(found) | verdict, indent=1))
    else:
        for line in (*_sites(found), *_summary(found, what)):
            typer.echo(printable(line))
    if found.status:
        raise LeakbenchError(f"{command[0]} ended with status {found.status}")
    if fail and not found.passed:
        raise LeakbenchError(printable("; also, ".join(_failures(found, what))))


def _in(name: str, library: str | None) -> str:
    return f"{library}:{name}" if library and library != name else name


def _sites(found: "Trace") -> Iterator[str]:
    for name, sites in groupby(found.sites, lambda site: _in(site.function, site.library)):
        yield name
        for site in sites:
            counts = f"{site.repeats:,} of {site.stores:,}"
            kind = "(control)" if site.control else "(allowed)" if site.allowed else None
            notes = " ".join(filter(None, [site.source, kind]))
            yield f"  {site.address:x}  {counts:>20}  {site.instruction:40}  {notes}".rstrip()


def _summary(found: "Trace", what: str) -> Iterator[str]:
    counts = found.repeats
    yield f"{sum(counts.values()):,} of {found.stores:,} stores {what}."
    if counts["control"] or counts["allowed"]:
        yield "Of those: " + ", ".join(f"{count:,} {kind}" for kind, count in counts.items()) + "."
    for each in found.dispatched:
        why = "is chosen by CPU" if each.kind == "function" else "chooses its code by CPU"
        note = " (allowed)" if each.allowed else ""
        name = _in(each.name, each.library)
        yield f"Not followed: {name} {why}, and a real one may run other code.{note}"


def _failures(found: "Trace", what: str) -> Iterator[str]:
    if count := found.repeats["other"]:
        failing = (site for site in found.sites if not site.control and not site.allowed)
        names = list(dict.fromkeys(_in(site.function, site.library) for site in failing))
        listed = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
        yield f"{count:,} stores {what}, in {listed}: fix them, or accept them with --allow"
    if names := [each.name for each in found.dispatched if not each.allowed]:
        yield (
            f"a real CPU may run other code for {', '.join(names)}: "
            "build without that choice, or accept it with --allow-dispatch"
        )
