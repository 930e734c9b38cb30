# SPDX-License-Identifier: MIT
"""`leakbench new`."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

_TO_TRY = {
    "part": "--machine comet-lake --attack prime-probe-l1 --workload context-switch --defense",
    "machine": "--attack flush-reload --machine",
}


def new(
    kind: Annotated[
        str, typer.Argument(help="defense, attack, victim, workload, part, machine or profile.")
    ],
    name: str,
) -> None:
    """Write a working folder to start from, in your own project."""
    from leakbench.tools.scaffold import profile
    from leakbench.tools.scaffold.create import create

    if kind == "profile":
        snakemake = Path(sys.executable).with_name("snakemake")
        command = "snakemake" if shutil.which("snakemake") == str(snakemake) else snakemake
        typer.echo(f"Wrote {profile.create(name)}\nTry it: {command} --profile {name} --dry-run")
        return
    made = create(kind, name)
    options = _TO_TRY.get(kind, f"--{kind}")
    typer.echo(f"Wrote {made}\nTry it: leakbench run {options} {name}")
