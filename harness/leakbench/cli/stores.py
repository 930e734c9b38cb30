# SPDX-License-Identifier: MIT
"""`leakbench stores`."""

import json
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from leakbench.cli.options import Json
from leakbench.errors import LeakbenchError, printable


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
) -> None:
    """Emulate a static program, and report the stores that make a 16-byte block repeat."""
    from leakbench.tools.stores import trace

    found = trace(Path(command[0]), command[1:], function or [], silent)
    what = "are silent" if silent else "repeat a block"
    if as_json:
        typer.echo(json.dumps(asdict(found), indent=1))
    else:
        for name, sites in groupby(found.sites, lambda site: site.function):
            typer.echo(printable(name))
            for site in sites:
                counts = f"{site.repeats:,} of {site.stores:,}"
                line = (
                    f"  {site.address:x}  {counts:>20}  {site.instruction:40}  {site.source or ''}"
                )
                typer.echo(printable(line.rstrip()))
        repeats = sum(site.repeats for site in found.sites)
        typer.echo(f"{repeats:,} of {found.stores:,} stores {what}.")
    if found.status:
        raise LeakbenchError(f"{command[0]} ended with status {found.status}")
