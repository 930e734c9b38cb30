# SPDX-License-Identifier: MIT
"""The workflow's own files in a results folder."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from leakbench.errors import BadInput
from leakbench.storage import locked

FOLDER = ".workflow"
PACKAGES = "packages.json"


def build(recipe_id: str) -> str:
    """What the cache gave for a recipe, or why it gave nothing."""
    return f"builds/{recipe_id}.json"


def edition(number: int | str) -> str:
    """A new one says that the plan has changed, or that it has work left."""
    return f"{FOLDER}/edition.{number}"


def handed_back(host: str) -> str:
    return f"{FOLDER}/handed-back/{host}"


def not_handed_back(out: Path) -> dict[str, str]:
    """The hosts that could not be handed back, each with the reason."""
    said = {file.name: file.read_text() for file in out.glob(handed_back("*"))}
    return {name: reason for name, reason in said.items() if reason}


def claim(out: Path) -> AbstractContextManager[None]:
    """Keep other runs out of a results folder."""
    try:
        (out / FOLDER).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write to {out}: {error.strerror}; choose another --out") from None
    busy = f"another run is using {out}; wait for it, or choose another --out"
    return locked(out / FOLDER / "lock", busy=busy)


def at_rest(out: Path) -> AbstractContextManager[None]:
    """Keep runs out of a results folder while it is read. It may be a copy that none has used."""
    lock = out / FOLDER / "lock"
    busy = f"a run is using {out}; wait for it to end"
    return locked(lock, shared=True, busy=busy) if lock.exists() else nullcontext()
