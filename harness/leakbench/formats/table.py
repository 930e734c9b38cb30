# SPDX-License-Identifier: MIT
"""Users' own tables of trials and of benchmark runs. `docs/tools.md` describes them."""

from pathlib import Path

import numpy as np

from leakbench.errors import BadInput
from leakbench.formats.table_cells import groups, labels, names, numbers
from leakbench.formats.table_file import Sheet, quote, read_sheet
from leakbench.formats.table_others import in_one_unit, refuse_unlike_values
from leakbench.stats.trials import Codes, Trials

MAX_CHANNELS = 4096
# Those that a table needs, and those that it may have.
TRIAL_COLUMNS = ("secret", "observation"), ("block", "channel", "unit")
RUN_COLUMNS = ("config", "run", "value"), ("workload", "unit")

# Workload, then config, then one mean for each run. No `workload` column gives the key None.
RunTable = dict[str | None, dict[str, dict[str, float]]]


class Runs(RunTable):
    units: dict[str | None, str]  # of each workload; empty if the table names none


def read_trials(path: Path) -> list[Trials]:
    return trials_of(read_sheet(path, *TRIAL_COLUMNS))


def read_runs(path: Path) -> Runs:
    return runs_of(read_sheet(path, *RUN_COLUMNS, others=True))


def trials_of(sheet: Sheet) -> list[Trials]:
    """One item if every trial has every channel, and otherwise one for each channel."""
    values = numbers(sheet, "observation")
    secret, _ = names(sheet, "secret")
    block = groups(sheet, "block") if "block" in sheet.columns else None
    channel, channels = names(sheet, "channel") if "channel" in sheet.columns else (None, [])
    if len(channels) > MAX_CHANNELS:
        raise BadInput(
            f"{sheet.path}: {len(channels):,} channels is above the limit of {MAX_CHANNELS:,}; "
            "a channel is something observed in every trial, such as a cache set"
        )
    if "unit" in sheet.columns:
        values, _ = in_one_unit(
            sheet, values, np.zeros_like(secret) if channel is None else channel
        )

    def select(rows: Codes | slice, observed: Codes | slice, own: list[str]) -> Trials:
        try:
            blocks = None if block is None else block[rows]
            return Trials(secret[rows], values[observed], blocks, own or None)
        except BadInput as error:
            where = f", channel {quote(own[0])}" if len(own) == 1 else ""
            raise BadInput(f"{sheet.path}{where}: {error}") from None

    if channel is None:
        return [select(slice(None), slice(None), [])]
    # The nth row of each channel belongs to the nth trial, whichever way the file is nested.
    rows = np.split(np.argsort(channel, kind="stable"), np.cumsum(np.bincount(channel))[:-1])
    keys = [secret] if block is None else [secret, block]
    if all(np.array_equal(key[other], key[rows[0]]) for key in keys for other in rows[1:]):
        return [select(rows[0], np.column_stack(rows), channels)]
    return [select(own, own, [name]) for own, name in zip(rows, channels, strict=True)]


def runs_of(sheet: Sheet) -> Runs:
    """Values of one run are averaged: they are not independent, so they must not be pooled."""
    values = numbers(sheet, "value")
    if (values < 0).any():
        row = int((values < 0).argmax())
        raise sheet.error(
            row, f"value {values[row]:g} is negative; give the time or rate itself, not a change"
        )
    config, configs = names(sheet, "config")
    run, runs = labels(sheet, "run")
    workload, workloads = (
        names(sheet, "workload") if "workload" in sheet.columns else (np.zeros_like(run), [])
    )
    keys, group = np.unique(np.column_stack((workload, config, run)), axis=0, return_inverse=True)
    values, units = in_one_unit(sheet, values, workload)
    refuse_unlike_values(sheet, values, group, workload.astype(np.int64) * len(configs) + config)
    means = np.bincount(group, weights=values) / np.bincount(group)
    table = Runs()
    table.units = {workloads[w] if workloads else None: unit for w, unit in enumerate(units)}
    for (w, c, r), mean in zip(keys.tolist(), means.tolist(), strict=True):
        by_config = table.setdefault(workloads[w] if workloads else None, {})
        by_config.setdefault(configs[c], {})[runs[r]] = mean
    return table
