# SPDX-License-Identifier: MIT
"""`leakbench compare`."""

from pathlib import Path
from typing import Annotated

import typer

from leakbench.cli.options import Json
from leakbench.errors import BadInput


def compare(
    old: Annotated[
        Path, typer.Argument(metavar="OLD", help="A baseline, results folder or summary.json.")
    ],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="A results folder or summary.json.")],
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the result as Markdown too.")
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the result as JUnit XML too.")
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Write NEW to the file OLD, as the new baseline.")
    ] = False,
    as_json: Json = False,
    strict: Annotated[
        bool,
        typer.Option(
            "--strict",
            help="Also exit 1 for any new leak, and 3 where noise hides one or a slowdown of 10%.",
        ),
    ] = False,
) -> None:
    """Exit 1 for a leak that starts or grows, a lost row or a higher cost."""
    from leakbench.tools.compare import baseline, gate, render

    inputs = {baseline.file_of(path).resolve() for path in (old, new)}
    for file in filter(None, (markdown, junit)):
        if file.resolve() in inputs:
            raise BadInput(f"{file} is being compared; write the result to another file")
    target = baseline.destination(old) if accept else None
    after = baseline.read(new)
    # A first baseline is compared with itself, which still finds its failed runs.
    before = after if target and not target.exists() else baseline.read(old)
    comparison = gate.compare(before, after, strict=strict and not accept)

    accepted = not comparison.having("undecided")
    try:
        for path, write in ((markdown, render.markdown), (junit, render.junit)):
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(write(comparison), encoding="utf-8")
        if path := target if accepted else None:
            baseline.write(after, path)
    except OSError as error:
        # Exit 1 would read as a regression.
        raise BadInput(f"cannot write {path}: {error.strerror}; choose another place") from None

    typer.echo(comparison.model_dump_json(indent=1) if as_json else render.text(comparison))
    if not target:
        raise typer.Exit(comparison.exit_status)
    if not accepted:
        typer.echo(
            "leakbench: not accepted, since a run failed or a control was lost; run it again, "
            "or delete the baseline first if that control is gone for good",
            err=True,
        )
        raise typer.Exit(3)
    typer.echo(f"Accepted as the baseline: {target}", err=as_json)
