# SPDX-License-Identifier: MIT
"""`leakbench toolchain`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from leakbench.errors import BadInput, notice


def toolchain(
    name: Annotated[str, typer.Argument(metavar="DEFENSE", help="One that builds a compiler.")],
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="New, empty, or filled by this command before.")
    ],
) -> None:
    """Put a defense's compiler in a folder, for your own builds, and print its command."""
    from leakbench.build import exported
    from leakbench.catalog.index import Catalog

    catalog = Catalog()
    stack = catalog.stack(name, "toolchain")
    if len(stack) != 1 or not exported.builds_one(stack[0]):
        able = sorted(each.name for each in catalog.defenses.values() if exported.builds_one(each))
        raise BadInput(
            f"toolchain: '{name}' is not a defense that builds its own compiler; "
            f"choose from {', '.join(able)}"
        )
    command = exported.install(stack[0], folder.absolute())
    notice(f"{name} is in {folder}; use this as CC:")
    typer.echo(shlex.join(command))
