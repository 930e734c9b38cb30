# SPDX-License-Identifier: MIT
"""Setting a folder up so that a run in it sees a bundle's manifests, and none of the user's."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from leakbench import paths
from leakbench.build import known_good
from leakbench.errors import BadInput
from leakbench.hosts.lab import hostfile
from leakbench.results.plan import SUMMARY
from leakbench.results.sources import FOLDER, OWN, RECORD, Sources
from leakbench.results.summary import Summary
from leakbench.storage import write_atomic
from leakbench.tools.bundle import archive, contents

ORIGINAL = "original"


@contextmanager
def staged(bundle: Path, out: Path) -> Iterator[Sources]:
    """Unpack into `out`, which is absolute, unless an earlier repeat has done so."""
    marker = f"format: 1\n# A repeat of the bundle {archive.claimed_checksum(bundle)}\n".encode()
    project, original = out / paths.PROJECT, out / ORIGINAL
    if not (project.is_file() and project.read_bytes() == marker and original.is_dir()):
        _unpack(bundle, out)
        # The search for a project stops here: the user's own may have the bundle's names.
        write_atomic(project, marker)
    sources = Sources.load(original / RECORD)
    before = os.environ.copy()
    os.environ["LEAKBENCH_CACHE"] = str(paths.cache())
    os.environ["LEAKBENCH_HOSTS"] = str(hostfile.folder())
    os.environ["LEAKBENCH_PATH"] = ":".join(str(original / FOLDER / r) for r in sources.roots)
    # If today's packages do not fit, the bundle's own are the best to fall back to.
    snapshot = Summary.load(original / SUMMARY).provenance.snapshot
    if known_good.TIMESTAMP.fullmatch(snapshot):
        os.environ.setdefault(known_good.VARIABLE, snapshot)
    try:
        with chdir(out):
            yield sources
    finally:
        os.environ.clear()
        os.environ.update(before)


def _unpack(bundle: Path, out: Path) -> None:
    if ":" in str(out):
        raise BadInput(f"{out} has a colon, which a search path cannot hold; choose another --out")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write to {out}: {error.strerror}; choose another --out") from None
    if any(not entry.name.startswith(".unpacking") for entry in out.iterdir()):
        raise BadInput(f"{out} holds other files than a repeat of {bundle}; choose another --out")
    with tempfile.TemporaryDirectory(prefix=".unpacking", dir=out) as scratch:
        folder = Path(scratch, ORIGINAL)
        folder.mkdir()
        contents.unpack(bundle, folder)
        sources = Sources.load(folder / RECORD)
        if any(":" in name or not name.startswith(f"{OWN}/") for name in sources.roots):
            raise BadInput(f"{bundle}: {RECORD} is damaged; ask for the bundle again")
        for name in sources.folders:
            (folder / FOLDER / name).mkdir(parents=True, exist_ok=True)
        for name, file in sources.files.items():
            (folder / FOLDER / name).chmod(0o755 if file.executable else 0o644)
        for name, fields in sources.relocated.items():
            write_atomic(folder / FOLDER / name, json.dumps(fields, indent=2, ensure_ascii=False))
        folder.rename(out / ORIGINAL)
