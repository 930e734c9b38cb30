# SPDX-License-Identifier: MIT
"""`leakbench leakage` and `leakbench overhead`: the statistics, on a user's own table."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from leakbench.errors import printable

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def leakage(
    file: Annotated[
        Path,
        typer.Argument(
            help="CSV, TSV or Parquet with columns secret and observation, and optionally block "
            "and channel. Rows are in time order. Or a timing table of tlsfuzzer or dudect.",
        ),
    ],
    as_json: Json = False,
    format_name: Annotated[
        str | None,
        typer.Option("--format", help="table, tlsfuzzer or dudect, if the content does not tell."),
    ] = None,
) -> None:
    """Test whether the observations in a table depend on its secret."""
    from leakbench.analysis.own_table import judge
    from leakbench.formats import timings

    found = judge(*timings.read(file, format_name))
    if as_json:
        fields = ("verdict", "reason", "trials", "p_value", "bits", "bits_upper", "view")
        _print_json({name: getattr(found, name) for name in fields})
        return
    typer.echo(f"{found.verdict}: {printable(found.reason)}")
    p_value = f"{found.p_value:.2g}" if found.p_value > 1e-300 else "below 1e-300"
    _print_columns(
        [
            ("  trials", f"{found.trials:,} of {found.classes} classes"),
            ("  corrected p", p_value),
            ("  bits per trial", f"{found.bits:.3g}, at most {found.bits_upper:.3g} (95%)"),
            ("  worst view", found.view),
        ]
    )


def overhead(
    file: Annotated[
        Path,
        typer.Argument(
            help="CSV, TSV or Parquet with columns config, run and value, and optionally workload "
            "and unit."
        ),
    ],
    baseline: Annotated[str, typer.Option(help="The config that the others are compared with.")],
    higher_is_better: Annotated[
        bool, typer.Option("--higher-is-better", help="The values are rates, not times.")
    ] = False,
    as_json: Json = False,
    paired: Annotated[
        bool, typer.Option("--paired", help="Runs with equal names were measured as a pair.")
    ] = False,
) -> None:
    """Compare each config in a table with a baseline. A ratio above 1 is worse."""
    from leakbench.analysis.own_table import costs, directions
    from leakbench.formats.table import read_runs

    table = read_runs(file)
    rows = costs(
        table, baseline, higher_is_better=higher_is_better, origin=str(file), paired=paired
    )
    if as_json:
        _print_json(rows)
        return
    lines = [("workload", "config", "runs", "ratio", "95% interval", "")]
    for row in rows:
        ratio = "-" if row["ratio"] is None else f"{row['ratio']:.4f}"
        interval = "-" if row["ci_low"] is None else f"{row['ci_low']:.4f} to {row['ci_high']:.4f}"
        workload, reason = row.get("workload", ""), row["reason"] or ""
        lines.append((workload, row["defense"], str(row["runs"]), ratio, interval, reason))
    _print_columns([line[1:] for line in lines] if None in table else lines)
    ways = {*directions(table, higher_is_better, str(file)).values()}
    better = "For rates, higher" if len(ways) > 1 else "Higher" if True in ways else "Lower"
    baseline = rows[0]["baseline"]  # as the table spells it
    typer.echo(f"{better} values are better. A ratio above 1 is worse than {printable(baseline)}.")


def _print_json(result: object) -> None:
    typer.echo(json.dumps(result, indent=2, allow_nan=False))


def _print_columns(lines: list[Any]) -> None:
    cells = [[printable(cell) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        typer.echo(
            "  ".join(c.ljust(width) for c, width in zip(line, widths, strict=True)).rstrip()
        )
