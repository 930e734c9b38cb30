# SPDX-License-Identifier: MIT
"""Results as DataFrames, and the statistics on a DataFrame of one's own."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from leakbench.analysis import own_table
from leakbench.analysis.own_table import Leakage
from leakbench.errors import BadInput
from leakbench.formats import table
from leakbench.formats.table_frame import ORIGIN, frame_sheet
from leakbench.results import summary as rows
from leakbench.results.inside import read_summary
from leakbench.results.plan import PLAN, SUMMARY

__all__ = ["BadInput", "Leakage", "Results", "leakage", "load", "overhead"]


@dataclass(frozen=True, eq=False)
class Results:
    """One results folder. The columns of each DataFrame are the fields of `summary.json`."""

    folder: Path
    leakage: pd.DataFrame = field(repr=False)
    overhead: pd.DataFrame = field(repr=False)
    findings: pd.DataFrame = field(repr=False)
    claims: pd.DataFrame = field(repr=False)
    failures: pd.DataFrame = field(repr=False)
    provenance: rows.Provenance = field(repr=False)

    def trials(self, row: "int | pd.Series[Any] | pd.DataFrame") -> pd.DataFrame:
        """The trials of one row of `leakage`, in the form that `leakbench.leakage` takes."""
        if isinstance(row, pd.DataFrame):
            if len(row) != 1:
                raise BadInput(f"the selection has {len(row)} rows; narrow it to one")
            row = row.iloc[0]
        elif not isinstance(row, pd.Series):
            if row not in self.leakage.index:
                raise BadInput(f"there is no leakage row {row!r}; give one of `leakage.index`")
            row = self.leakage.iloc[row]
        if pd.isna(row["table"]):
            raise BadInput(f"{row['attack']} under {row['defense']} has no trials: {row['reason']}")
        path = self.folder / row["table"]
        try:
            wide = pd.read_parquet(path)
        except (OSError, ValueError):
            raise BadInput(
                f"{path} is missing or damaged; `leakbench report {self.folder}` writes it again"
            ) from None
        return wide.melt(["block", "secret"], var_name="channel", value_name="observation")


def load(folder: str | os.PathLike[str]) -> Results:
    """Read the `--out` folder of `leakbench run`. Nothing is written."""
    path = Path(folder)
    if not (path / SUMMARY).exists():
        fix = "name the --out folder of `leakbench run`, or an unzipped bundle"
        if (path / PLAN).exists():
            fix = f"`leakbench report {path}` analyses what has finished"
        raise BadInput(f"{path} has no {SUMMARY}; {fix}")
    summary = read_summary(path)
    return Results(
        folder=path.resolve(),
        leakage=_frame(summary.leakage, rows.LeakageRow),
        overhead=_frame(summary.overhead, rows.OverheadRow),
        findings=_frame(summary.findings, rows.FindingRow),
        claims=_frame(summary.claims, rows.ClaimRow),
        failures=_frame(summary.failures, rows.Failure),
        provenance=summary.provenance,
    )


def leakage(frame: pd.DataFrame) -> Leakage:
    """Test whether `observation` depends on `secret`; `block` and `channel` are optional.

    Rows are in time order. A missing or infinite value raises `BadInput`.
    """
    return own_table.judge(table.trials_of(frame_sheet(frame, *table.TRIAL_COLUMNS)))


def overhead(
    frame: pd.DataFrame, baseline: str, *, higher_is_better: bool = False, paired: bool = False
) -> pd.DataFrame:
    """Compare each `config` with `baseline`, from `run`, `value`, and any `workload` and `unit`.

    With `paired`, equal values of `run` are pairs.
    A ratio above 1 is worse. A missing, infinite or negative value raises `BadInput`.
    """
    runs = table.runs_of(frame_sheet(frame, *table.RUN_COLUMNS, others=True))
    found = own_table.costs(
        runs, str(baseline), higher_is_better=higher_is_better, origin=ORIGIN, paired=paired
    )
    return pd.DataFrame(found).astype(dict.fromkeys(("ratio", "ci_low", "ci_high"), "float64"))


def _frame(found: Sequence[BaseModel], model: type[BaseModel]) -> pd.DataFrame:
    """The same columns and numeric types whatever the rows hold, even if there are none."""
    fields = model.model_fields
    frame = pd.DataFrame([row.model_dump() for row in found], columns=list(fields))
    types: dict[object, str] = {float | None: "float64", int | None: "Int64"}
    types |= {int: "int64", bool: "bool"}
    return frame.astype(
        {k: types[v.annotation] for k, v in fields.items() if v.annotation in types}
    )
