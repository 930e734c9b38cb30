# SPDX-License-Identifier: MIT
"""The output of an attack that traces: a row of hashes for each secret, and notes on its sites."""

from dataclasses import dataclass

import pandas as pd
from pydantic import ValidationError

from leakbench.errors import BadInput
from leakbench.formats import attack
from leakbench.results.summary import Place

GRAINS = ("byte", "line", "page")
SITE = "site."  # then a number; it holds a kind, a grain or NOISY, an address and its callers'
PLACE = "place."  # then an address
NOISY = "noisy"


@dataclass(frozen=True)
class Differing:
    column: str
    kind: str
    grain: str
    places: list[Place]  # the instruction, then the calls that led to it


@dataclass(frozen=True)
class Traces:
    notes: dict[str, str]
    table: pd.DataFrame  # block, secret, a column for each grain, and one for each site
    sites: list[Differing]


def read(stdout: bytes) -> Traces:
    observed = attack.read(stdout)
    said, table, sites = observed.notes, observed.table, []
    if tuple(table.columns[2:5]) != GRAINS or table["secret"].nunique() != 2:
        raise BadInput("its output lacks the traces of two classes, at byte, line and page grain")
    try:
        for column in table.columns[5:]:
            kind, grain, *addresses = said[column].split()
            places = [Place.model_validate_json(said[PLACE + each]) for each in addresses]
            sites.append(Differing(column, kind, grain, places))
    except (KeyError, ValueError, ValidationError):
        raise BadInput("its notes do not describe every site that it has a column for") from None
    notes = {name: text for name, text in said.items() if not name.startswith((SITE, PLACE))}
    return Traces(notes, table, sites)
