# SPDX-License-Identifier: MIT
"""The folders in which large builds go on from where the last one ended."""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from leakbench import paths
from leakbench.results.versions import differing
from leakbench.storage import locked, write_atomic

_TOOLS = ".tools.json"


@contextmanager
def claimed(name: str, tools: Mapping[str, str]) -> Iterator[Path]:
    """A new FAMILY/NAME starts as a copy of its family's newest."""
    folder, family = paths.cache() / "workspaces" / name, name.partition("/")[0]
    with locked(paths.cache() / "locks" / family):
        if family != name and not folder.exists():
            _copy_newest_sibling(folder)
        # make would keep the objects of an older assembler or linker.
        record = folder / _TOOLS
        if not record.exists() or differing(json.loads(record.read_bytes()), tools):
            shutil.rmtree(folder, ignore_errors=True)
        write_atomic(record, json.dumps(tools))
        yield folder


def _copy_newest_sibling(folder: Path) -> None:
    if siblings := list(folder.parent.glob("[!.]*")):
        partial = folder.with_name(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        newest = max(siblings, key=lambda sibling: sibling.stat().st_mtime)
        if not subprocess.call(["cp", "-a", "--reflink=auto", newest, partial]):
            partial.rename(folder)
