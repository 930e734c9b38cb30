# SPDX-License-Identifier: MIT
"""`leakbench report`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakbench.cli.options import Json
from leakbench.errors import BadInput

if TYPE_CHECKING:
    from leakbench.results.summary import Summary


def report(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Results folders or bundles.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            help="The page to write.  [default: report.html in DIR, or above several;"
            " for a bundle, its name and .html]"
        ),
    ] = None,
    as_json: Json = False,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Also write figures as PDF and SVG, and tables as CSV and LaTeX."
        ),
    ] = None,
) -> None:
    """Analyse stored results again, finished or not, and write one report for them."""
    import os

    from leakbench.results.plan import REPORT

    above = Path(os.path.relpath(os.path.commonpath([folder.resolve() for folder in folders])))
    page = (folders[0] if len(folders) == 1 else above) / REPORT
    if len({folder.resolve() for folder in folders}) == 1 and folders[0].is_file():
        page = folders[0].with_suffix(".html")
    page = out or page
    page = page / REPORT if page.is_dir() else page
    if any(page.resolve() == folder.resolve() for folder in folders):
        raise BadInput(f"the report would overwrite {page}; choose another --out")
    if export and export.exists() and not export.is_dir():
        raise BadInput(f"--export {export} is a file; name a folder")
    show(refresh(folders, page, export), page, as_json)
    if export:
        typer.echo(f"Figures and tables: {export}", err=as_json)


def refresh(sources: Sequence[Path], page: Path, export: Path | None = None) -> "Summary":
    from tempfile import TemporaryDirectory

    from leakbench.analysis.summarise import analyse
    from leakbench.report.folders import write_report
    from leakbench.results.plan import PLAN, SUMMARY
    from leakbench.tools.bundle.contents import unpack

    with ExitStack() as held:
        unpacked: dict[Path, Path] = {}
        for source in dict.fromkeys(sources):
            if source.is_file():
                unpacked[source] = Path(held.enter_context(TemporaryDirectory(prefix="leakbench")))
                unpack(source, unpacked[source])
            elif not ((source / PLAN).exists() or (source / SUMMARY).exists() or _empty(source)):
                raise BadInput(
                    f"{source} holds no results; name the --out folder of `leakbench run`, "
                    "or a bundle"
                )
        for folder in (unpacked.get(source, source) for source in sources):
            # A summary that has travelled without its raw files is all there is: keep it.
            only_summary = (folder / SUMMARY).exists() and not (folder / "runs").exists()
            if (folder / PLAN).exists() and not only_summary:
                analyse(folder)
        return write_report(sources, page, unpacked, export)


def _empty(folder: Path) -> bool:
    """But for what an earlier report on it, or a run that never began, has left."""
    from leakbench.results.plan import REPORT

    return folder.is_dir() and all(p.name == REPORT or p.name[0] == "." for p in folder.iterdir())


def show(summary: "Summary", page: Path, as_json: bool, *, claims: bool = False) -> None:
    from rich.console import Console

    from leakbench.report import terminal

    if as_json:
        typer.echo(summary.model_dump_json(indent=1))
    else:
        terminal.show(summary, Console())
        if claims:
            terminal.show_claims(summary, Console())
    typer.echo(f"Report: {page}", err=as_json)
