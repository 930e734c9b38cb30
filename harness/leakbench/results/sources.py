# SPDX-License-Identifier: MIT
"""`sources.json`: what a run was asked for, and which files under `sources/` it was made from."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel

from leakbench.results.inside import stays_inside
from leakbench.results.stored import Stored

RECORD = "sources.json"
FOLDER = "sources"
OWN = "own"
CHECKOUT = "checkout"


def _inside(name: str) -> str:
    if not stays_inside(name):
        raise ValueError("it leaves the folder")
    return name


Inside = Annotated[str, AfterValidator(_inside)]


class File(BaseModel):
    sha256: str
    executable: bool = False


class Sources(Stored):
    request: dict[str, Any]
    python: str
    code: str  # a hash of leakbench's own Python, which changes more often than its version
    mirror: str = ""
    roots: list[Inside] = []  # the user's folders of manifests, in search order
    files: dict[Inside, File] = {}
    folders: list[Inside] = []  # a manifest may name one that holds no file
    withheld: dict[str, str] = {}  # files that were not copied, and why
    trees: dict[str, str] = {}  # the paths and fingerprints of kernel trees
    # Manifests that name a place outside their folder, as they must read beside these copies.
    relocated: dict[Inside, dict[str, Any]] = {}
