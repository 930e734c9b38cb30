# SPDX-License-Identifier: MIT
"""`leakbench new`."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer


def new(
    kind: Annotated[
        str, typer.Argument(help="defense, attack, victim, workload, or profile (of a platform).")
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
    folder = create(kind, name)
    typer.echo(f"Wrote {folder}\nTry it: leakbench run --{kind} {name}")
