# SPDX-License-Identifier: MIT
"""`leakbench list`."""

import json

import typer

from leakbench.cli.options import Json
from leakbench.errors import printable

_KINDS = (
    "attacks",
    "victims",
    "defenses",
    "circuits",
    "workloads",
    "machines",
    "parts",
    "experiments",
)


def listing(as_json: Json = False) -> None:
    """Show the attacks, victims, defenses, circuits, workloads, machines, parts and experiments."""
    from rich.console import Console
    from rich.table import Table

    from leakbench.catalog.index import Catalog
    from leakbench.results.summary import UNDEFENDED

    catalog = Catalog()
    found = {
        kind: {name: each.summary for name, each in getattr(catalog, kind).items()}
        for kind in _KINDS
    }
    found["defenses"] = {UNDEFENDED: "The undefended control and baseline.", **found["defenses"]}
    for name, defense in catalog.defenses.items():
        if defense.variants:
            found["defenses"][name] += f" Variants: {', '.join(defense.variants)}."
    if as_json:
        typer.echo(json.dumps(found | {"platforms": catalog.platforms}, indent=1))
        return
    table = Table(box=None, show_header=False, pad_edge=False)
    table.add_column(no_wrap=True)
    for kind, entries in found.items():
        table.add_row(kind.capitalize(), style="bold")
        for name, summary in entries.items():
            table.add_row(f"  {name}", printable(summary))
    table.add_row("Platforms", ", ".join(catalog.platforms))
    Console(markup=False, highlight=False, emoji=False).print(table)
