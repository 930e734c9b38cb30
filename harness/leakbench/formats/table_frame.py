# SPDX-License-Identifier: MIT
"""A DataFrame's columns in the form that a file's have, so that the same checks apply."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakbench.errors import BadInput
from leakbench.formats.table_file import Column, Sheet, check_rows, find_columns, quote

ORIGIN = "the DataFrame"


def frame_sheet(
    frame: pd.DataFrame, required: Sequence[str], optional: Sequence[str], *, others: bool = False
) -> Sheet:
    if not isinstance(frame, pd.DataFrame):
        raise BadInput(f"expected a pandas DataFrame, not {type(frame).__name__}; convert it")
    # After a groupby or set_index, `block` may be in the index, and must not be overlooked there.
    levels = [i for i, name in enumerate(frame.index.names) if name and name not in frame.columns]
    cells = [frame.iloc[:, position] for position in range(frame.shape[1])]
    cells += [frame.index.get_level_values(level).to_series() for level in levels]
    names = [*frame.columns, *(frame.index.names[level] for level in levels)]
    wanted = find_columns(ORIGIN, [str(name) for name in names], required, optional)
    if not len(frame):
        raise BadInput(f"{ORIGIN} has no rows; check the filter that made it")
    check_rows(ORIGIN, len(frame))
    columns = {name: _text(name, cells[position]) for name, position in wanted.items()}
    rest = {
        str(name): _text(str(name), cells[position].astype(str))
        for position, name in enumerate(names if others else [])
        if position not in wanted.values()
    }
    return Sheet(ORIGIN, columns, lambda row: f"index {quote(frame.index[row])}", others=rest)


def _text(name: str, cells: "pd.Series[Any]") -> Column:
    try:
        array = pa.array(cells)
    except (pa.ArrowException, OverflowError):  # such as numbers and names in one column
        array = pa.array(cells.astype(str).where(cells.notna(), None))
    try:
        return pa.chunked_array(pc.utf8_trim_whitespace(array.cast(pa.string())).fill_null(""))
    except pa.ArrowException:
        raise BadInput(
            f"{ORIGIN}: column '{name}' holds {array.type}; give one number or name a row"
        ) from None
