# SPDX-License-Identifier: MIT
"""Groups of rows, and the rows that stand for a group."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from leakbench.results.summary import GEOMEAN, OverheadRow

Row = TypeVar("Row")
Key = TypeVar("Key", bound=Hashable)


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    """Groups in order of first appearance, which is the order of the plan."""
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def headline(rows: list[OverheadRow]) -> list[OverheadRow]:
    return [row for row in rows if row.metric == GEOMEAN] or rows
