# SPDX-License-Identifier: MIT
"""`leakbench synth`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from leakbench.cli.options import Json


def synth(
    name: Annotated[str, typer.Argument(metavar="CIRCUIT", help="One that `list` shows.")],
    form: Annotated[
        list[str] | None, typer.Option(help="Only this form, and the baseline. Repeats.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Count the LUTs and flip-flops of a hardware defense, with Yosys, for a Xilinx FPGA."""
    from rich.console import Console
    from rich.table import Column, Table

    from leakbench.build import supply, synthesis, tile
    from leakbench.catalog.index import Catalog, check_name
    from leakbench.report import terminal

    circuits = Catalog().circuits
    check_name(name, circuits, "circuit", "synth")
    circuit = circuits[name]
    for each in form or []:
        check_name(each, circuit.forms, f"{name} form", "--form")
    baseline = next(iter(circuit.forms))
    chosen = list(dict.fromkeys([baseline, *(form or circuit.forms)]))
    if not circuit.sources:
        supply.build([tile.recipe(circuit, each) for each in chosen])
        rows = [row for each in chosen for row in tile.rows(circuit, each)]
        if as_json:
            typer.echo(json.dumps([row.model_dump() for row in rows], indent=1))
        else:
            terminal.show_area(rows, Console())
        return

    areas = {}
    for each in chosen:
        recipe = synthesis.recipe(circuit, each)
        supply.build([recipe])
        areas[each] = synthesis.area(recipe)
    yosys = recipe.versions()["yosys"]

    if as_json:
        forms = [{"form": each, "luts": area.luts} | asdict(area) for each, area in areas.items()]
        found = {"circuit": name, "yosys": yosys, "flow": synthesis.FLOW, "forms": forms}
        typer.echo(json.dumps(found, indent=1))
        return
    headings = ("LUTs", "added", "as logic", "as memory", "Flip-flops", "added", "Block RAMs")
    columns = (Column(heading, justify="right") for heading in headings)
    table = Table("Form", *columns, box=None, pad_edge=False)
    for each, area in areas.items():
        table.add_row(
            each,
            str(area.luts),
            "" if each == baseline else f"{area.luts - areas[baseline].luts:+}",
            str(area.logic_luts),
            str(area.memory_luts),
            str(area.flip_flops),
            "" if each == baseline else f"{area.flip_flops - areas[baseline].flip_flops:+}",
            str(area.block_rams),
        )
    Console(markup=False, highlight=False, emoji=False).print(table)
    typer.echo(f"{circuit.top} alone, by Yosys {yosys} for UltraScale+; not placed or routed.")
