# SPDX-License-Identifier: MIT
"""Copying a template into the user's project."""

import re
from pathlib import Path

from leakbench import paths
from leakbench.catalog.index import Catalog, check_name
from leakbench.errors import BadInput
from leakbench.results.summary import UNDEFENDED

FOLDERS = {
    "defense": "defenses",
    "attack": "attacks",
    "victim": "attacks/victims",
    "workload": "workloads",
    "part": "defenses",  # with the defense that fits it
    "machine": "platforms/twin/machines",
}
_MACHINE = "comet-lake"
_RESERVED = {UNDEFENDED, "lib", "victims"}
_MARKER = "# leakbench finds this project's attacks, workloads and defenses from here.\nformat: 1\n"


def create(kind: str, name: str) -> Path:
    """Write the folder or file, in the project that we are in or else in a new one here."""
    check_name(kind, FOLDERS, "kind", "new")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,59}", name):
        raise BadInput(f"'{name}' cannot be a name; use up to 60 letters, digits, `-`, `_` and `.`")
    project = paths.project() or Path.cwd()
    if project.is_relative_to(paths.shipped()):
        raise BadInput(f"{project} is leakbench's own; run this in a folder of your project")
    made = project / FOLDERS[kind] / (f"{name}.yaml" if kind == "machine" else name)
    if made.exists():
        raise BadInput(f"{made} exists already; choose another name")
    catalog = Catalog()
    others = {"part": catalog.defenses, "machine": catalog.platforms}.get(kind, ())
    if name in {*_RESERVED, *getattr(catalog, f"{kind}s"), *others}:
        raise BadInput(f"the name '{name}' is taken; choose another")

    if kind == "machine":
        text = (paths.shipped() / FOLDERS[kind] / f"{_MACHINE}.yaml").read_text()
        made.parent.mkdir(parents=True, exist_ok=True)
        made.write_text(text.replace(f"name: {_MACHINE}", f'name: "{name}"'))
    else:
        made.mkdir(parents=True)
        for template in (Path(__file__).with_name("templates") / kind).iterdir():
            (made / template.name).write_text(template.read_text().replace("@NAME@", name))
    if not paths.project():
        (project / paths.PROJECT).write_text(_MARKER)
    return made
