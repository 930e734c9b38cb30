# SPDX-License-Identifier: MIT
"""The columns of a table of runs that say what its values are: units, and those that we skip."""

import numpy as np
import pyarrow.compute as pc
from scipy import special

from leakbench.formats.table_file import Column, Sheet, quote
from leakbench.formats.units import unit_of
from leakbench.stats.size import ALPHA
from leakbench.stats.trials import Codes, Floats

_ALIKE = np.log(1.1)
_UNLIKE = np.log(2)


def _encoded(column: Column) -> tuple[Codes, list[str]]:
    distinct = pc.unique(column)
    return pc.index_in(column, distinct).to_numpy(), distinct.to_pylist()


def in_one_unit(sheet: Sheet, values: Floats, group: Codes) -> tuple[Floats, list[str]]:
    """Each value in the first unit of its group, and those units. Groups count up from 0."""
    if "unit" not in sheet.columns:
        return values, [""] * (int(group.max()) + 1)
    codes, names = _encoded(sheet.columns["unit"])
    units = [unit_of(name) for name in names]
    first = codes[np.unique(group, return_index=True)[1]]
    kinds = np.unique([unit.kind for unit in units], return_inverse=True)[1]
    if (unlike := kinds[codes] != kinds[first[group]]).any():
        row = int(unlike.argmax())
        raise sheet.error(
            row,
            f"unit {quote(names[codes[row]])} cannot be compared with the "
            f"{quote(names[first[group[row]]])} of an earlier row; give both in one unit, or "
            "keep unlike figures apart",
        )
    sizes = np.array([unit.size for unit in units])
    return values * (sizes[codes] / sizes[first[group]]), [names[code] for code in first]


def refuse_unlike_values(sheet: Sheet, values: Floats, run: Codes, side: Codes) -> None:
    """The values of a `run` are averaged, so a skipped column must not tell them apart.

    `side` is each row's workload and config.
    """
    if np.bincount(run).max() == 1:
        return
    logs = np.log(np.maximum(values, np.finfo(float).tiny))
    logs -= (np.bincount(run, logs) / np.bincount(run))[run]
    for name, column in sheet.others.items():
        label, names = _encoded(column)
        cells = np.unique(np.column_stack((run, label)), axis=0)
        split = np.bincount(cells[:, 0]) > 1
        # A note or a time stamp does not come back run after run.
        seen = np.bincount(cells[split[cells[:, 0]], 1], minlength=len(names))
        usual = (seen >= max(2, split.sum() / 100)) & np.array([bool(each) for each in names])
        rows = usual[label] & split[run]
        if usual.sum() < 2 or rows.sum() < split[run].sum() / 2:
            continue
        numbered = pc.all(pc.match_substring_regex(column, r"^[\d.,+-]*$")).as_py()
        if not numbered or _sets_values(logs[rows], label[rows], side[rows]):
            one, other = (quote(names[code]) for code in np.flatnonzero(usual)[:2])
            raise sheet.error(
                int(rows.argmax()),
                f"column {quote(name)} is not read, so one run's values for {one} and {other} "
                "would be averaged; make it part of the column 'workload', or remove it if "
                "they are repeats of one thing",
            )


def _sets_values(logs: Floats, label: Codes, side: Codes) -> bool:
    """Whether a number is a size or the like, and not a count of repeats: analysis of variance."""
    group = np.unique(np.column_stack((side, label)), axis=0, return_inverse=True)[1]
    counts = np.bincount(group)
    means = np.bincount(group, logs) / counts
    between, within = (counts * means**2).sum(), ((logs - means[group]) ** 2).sum()
    df = len(counts) - len(np.unique(side)), len(logs) - len(counts)
    if not df[0] or np.ptp(means) < _ALIKE:
        return False
    if not (df[1] and within):
        return bool(df[1] or np.ptp(means) > _UNLIKE)
    return bool(special.fdtrc(*df, (between / df[0]) / (within / df[1])) < ALPHA)
