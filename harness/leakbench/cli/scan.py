# SPDX-License-Identifier: MIT
"""`leakbench scan`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from leakbench.cli.options import Json
from leakbench.errors import LeakbenchError, printable


def scan(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="ELF files, or folders to search.", readable=False),
    ],
    every_site: Annotated[
        bool, typer.Option("--all", help="List every site, not a few instructions a file.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Find clflush, clflushopt and clwb in ELF files: as instructions, hidden in code, or data."""
    from leakbench.tools.scan import render, tree

    found = tree.scan(paths)
    if as_json:
        typer.echo(json.dumps(render.document(found), indent=1))
    else:
        typer.echo(render.text(found, every_site=every_site))
    for each in found.failed:
        typer.echo(printable(f"leakbench: cannot scan {each.path}: {each.reason}"), err=True)
    if found.failed:
        raise LeakbenchError(f"the totals leave out {len(found.failed)} that could not be read")
