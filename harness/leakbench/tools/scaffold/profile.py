# SPDX-License-Identifier: MIT
"""A Snakemake profile in the user's project, which leads to the installed workflow."""

from pathlib import Path

import yaml

from leakbench import paths
from leakbench.catalog.index import Catalog, check_name
from leakbench.errors import BadInput
from leakbench.storage import write_atomic

_HEAD = (
    "# Written by `leakbench new profile`. Run that again after moving or upgrading leakbench.\n"
)


def create(platform: str) -> Path:
    check_name(platform, Catalog().platforms, "platform", "new profile")
    shipped, file = paths.shipped() / "platforms" / platform, Path(platform, "config.yaml")
    if file.exists() and not file.read_bytes().startswith(_HEAD.encode()):
        raise BadInput(f"{file} exists already; use it, or move it away")
    profile = yaml.safe_load((shipped / "config.yaml").read_text())
    profile["snakefile"] = str(paths.shipped() / profile["snakefile"])
    profile["configfile"] = str(shipped / profile["configfile"])
    try:
        write_atomic(file, _HEAD + yaml.safe_dump(profile, sort_keys=False))
    except OSError as error:
        raise BadInput(f"cannot write {file}: {error.strerror}; try another folder") from None
    return file
