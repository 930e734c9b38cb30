# SPDX-License-Identifier: MIT
"""Writes the manual's generated pages, from the code and from results/reference/."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import typer
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from leakbench import cli
from leakbench.catalog.index import Catalog
from leakbench.report import area, wording
from leakbench.report.figures.canvas import export
from leakbench.report.figures.overview import matrix
from leakbench.report.groups import grouped
from leakbench.report.opening import opening
from leakbench.report.overview import overview
from leakbench.results.merge import merge
from leakbench.results.summary import Summary
from leakbench.results.twin_error import AgainstSilicon

DOCS = Path(__file__).parent
TOP = DOCS.parent
REFERENCE = TOP / "results" / "reference"


def commands(group: Any, prefix: str = "leakbench") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def stored(*names: str) -> Summary:
    return merge({Path(name): Summary.load(REFERENCE / name / "summary.json") for name in names})


def benchmarks() -> dict[str, str]:
    """Those whose output is stored, with what each says of itself."""
    scripts = {path.stem: path for path in (TOP / "benchmarks").glob("*.py")}
    return {
        output.stem: ast.get_docstring(ast.parse(scripts[output.stem].read_text())) or ""
        for output in sorted((REFERENCE / "benchmarks").glob("*.md"))
    }


def cell(text: object) -> str:
    return " ".join(str(text).split()).replace("|", r"\|")


def names(each: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in each)


def pages() -> dict[Path, str]:
    environment = Environment(
        loader=FileSystemLoader(DOCS / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(cell=cell, names=names)
    summary = wording.with_variants_named(stored("local", "twin", "rtl"))
    whole = overview(summary)
    errors = sorted((TOP / "platforms" / "twin").glob("error*.json"), reverse=True)
    environment.globals.update(
        catalog=Catalog([TOP]),
        commands=dict(commands(typer.main.get_command(cli.app))),
        wording=wording,
        summary=summary,
        overview=whole,
        opening=opening(summary, whole),
        on_rocket=grouped(
            (row for row in summary.leakage if row.verdict != "unsupported"),
            lambda row: (wording.test(row), row.defense, row.machine),
        ),
        area=area.tables(summary.area),
        sensitivity=wording.with_variants_named(stored("sensitivity")),
        errors=[AgainstSilicon.load(file) for file in errors],
        benchmarks=benchmarks(),
    )
    return {
        DOCS / name.removesuffix(".jinja"): environment.get_template(name).render()
        for name in environment.list_templates()
    } | {REFERENCE / "matrix.svg": export(matrix(whole), "svg").decode()}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text)
