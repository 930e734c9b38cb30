# SPDX-License-Identifier: MIT
"""`leakbench import`: other programs' output as a tidy table."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakbench.cli.options import Json
from leakbench.errors import BadInput, printable
from leakbench.storage import replacing, write_atomic

if TYPE_CHECKING:
    from leakbench.formats.tidy import Row


def importing(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Output of SPEC CPU, lmbench, UnixBench, ab, wrk, redis-benchmark, pyperf, "
            "hyperfine, Google Benchmark, perf stat, Mastik or FetchBench, or FetchBench's folder.",
        ),
    ],
    format_name: Annotated[
        str | None, typer.Option("--format", help="The format, where the content does not tell.")
    ] = None,
    config: Annotated[
        str | None,
        typer.Option(help="Print a table for `leakbench overhead`, with this as its config."),
    ] = None,
    run: Annotated[
        str | None,
        typer.Option(help="With --config: the files are one run of this name, not a run each."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write to this file instead.")] = None,
    append: Annotated[
        bool, typer.Option("--append", help="Add to the CSV that --out names.")
    ] = False,
    as_json: Json = False,
    workload: Annotated[
        str | None,
        typer.Option(
            help="Call the benchmark this. Without --config, each of a file's is a config."
        ),
    ] = None,
) -> None:
    """Turn the output of a benchmark or another tool into a tidy table."""
    from leakbench.formats import tidy

    if run is not None and config is None and workload is None:
        raise BadInput("--run names a run of a config; add --config NAME")
    if any(name is not None and not name.strip() for name in (config, run, workload)):
        raise BadInput("--config, --run or --workload is empty; give a name")
    if append and (out is None or as_json):
        raise BadInput("--append adds to a CSV file; give --out FILE, and leave out --json")
    imported = tidy.load(files, format_name)
    if out and (out.is_dir() or out.resolve() in [file.path.resolve() for file in imported]):
        raise BadInput(f"--out: {out} is a folder or one of the inputs; name another file")

    if config or workload:
        imported = tidy.distinct(imported)
        rows = [row for file in imported for row in tidy.costs(file, config, run, workload)]
    else:
        rows = [row for file in imported for row in tidy.figures(file)]
    for file in imported:
        for gap in file.gaps:
            said = f"leakbench: {file.path}: no figure for {gap.metric}: {gap.reason}"
            typer.echo(printable(said), err=True)
    if not rows:
        raise BadInput("the files hold only scores, and no benchmark's cost; give the whole output")
    text = json.dumps(rows, indent=2) + "\n" if as_json else _csv(rows)
    if out is None:
        typer.echo(text, nl=False)
    else:
        _write(out, text, append)


def _csv(rows: list["Row"]) -> str:
    from leakbench.formats.csv_text import csv_text
    from leakbench.formats.tidy import words

    def cell(value: object) -> object:
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, dict):
            value = words(value)
        return printable(value) if isinstance(value, str) else value

    return csv_text([rows[0], *(map(cell, row.values()) for row in rows)])


def _appended(out: Path, text: str) -> str:
    from leakbench.formats.table_file import read_text

    header, _, body = text.partition("\n")
    before = read_text(out).rstrip("\n") or header
    if before.partition("\n")[0] != header:
        raise BadInput(f"{out} does not have the columns {header}; name another file with --out")
    return f"{before}\n{body}"


def _write(out: Path, text: str, append: bool) -> None:
    try:
        if out.exists() and not out.is_file():  # a pipe or a device must not be replaced
            out.write_text(text)
        elif append:
            with replacing(out.resolve()):
                write_atomic(out.resolve(), _appended(out, text))
        else:
            write_atomic(out.resolve(), text)
    except OSError as error:
        raise BadInput(f"--out: cannot write {out}: {error.strerror}; name another file") from None
