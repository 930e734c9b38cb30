# SPDX-License-Identifier: MIT
"""A run's plan as Python objects, from which each step takes only its own.

It is in the cache: a results folder may come from anyone, and loading a pickle runs code.
"""

import hashlib
import io
import pickle
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from leakbench import paths
from leakbench.errors import LeakbenchError
from leakbench.storage import write_atomic


def file(out: Path) -> Path:
    return paths.cache() / "plans" / hashlib.sha256(bytes(out)).hexdigest()[:16] / "plan.zip"


def target_key(name: str, change: str = "") -> str:
    """A twin with a swapped assumption keeps its name, and is another target."""
    return f"target/{name}/{change}" if change else f"target/{name}"


def save(out: Path, objects: Mapping[str, object]) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, each in objects.items():
            archive.writestr(name, pickle.dumps(each))
    write_atomic(file(out), packed.getvalue())


def load(out: Path, name: str) -> Any:
    try:
        with zipfile.ZipFile(file(out)) as archive:
            return pickle.loads(archive.read(name))
    except (OSError, KeyError, zipfile.BadZipFile):
        raise LeakbenchError(f"the stored plan {file(out)} is gone or damaged; run again") from None
