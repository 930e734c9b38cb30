# SPDX-License-Identifier: MIT
"""The timing tables of tlsfuzzer, dudect-bencher and harnesses in dudect's manner, as trials."""

import csv
import re
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from leakbench.errors import BadInput, suggest
from leakbench.formats import table
from leakbench.formats.table_cells import numbers
from leakbench.formats.table_file import PARQUET, read_table, sheet_of
from leakbench.stats.trials import Floats, Trials

FORMATS = ("table", "tlsfuzzer", "dudect")
_HEAD_BYTES = 1 << 16
_TIME = r"runtime|time|timing|ticks|cycles|exec_time|duration"
_SECONDS = r"\d\.\d{9}e[+-]\d\d"  # as tlsfuzzer writes them
_NUMBER = r"-?\d[\d.]*(e[+-]?\d+)?"
_TRUST = (
    "the file does not keep the order of the trials, so this takes {}'s word that it was random"
)


def detect(head: str) -> str:
    """From a file's first lines."""
    lines = (_plain(line) for line in head.splitlines())
    first, second, *_ = [*filter(None, lines), "", ""]
    if re.search(r"\bsecret\b", head, re.I) and re.search(r"\bobservation\b", head, re.I):
        return "table"
    if re.fullmatch(rf"{_SECONDS}(,{_SECONDS})+", second) or _is_long(first, second):
        return "tlsfuzzer"
    if _header(head) or all(re.fullmatch(r"[01],\d+", each) for each in (first, second)):
        return "dudect"
    return "table"


def read(path: Path, name: str | None = None) -> tuple[list[Trials], str | None]:
    """The trials of any table, and what their verdict has to take on trust."""
    if name is not None and name not in FORMATS:
        raise BadInput(f"--format: there is no format {name!r}; {suggest(name, FORMATS)}")
    data = read_table(path)
    head = data[:_HEAD_BYTES].decode(errors="replace")
    name = "table" if data.startswith(PARQUET) else name or detect(head)
    if name == "tlsfuzzer":
        return _tlsfuzzer(path, data, head), _TRUST.format(name)
    if name == "dudect":
        return _dudect(path, data, head)
    sheet = sheet_of(path, data, *table.TRIAL_COLUMNS, others=False)
    del data  # the text takes more memory than the statistics will
    trials = table.trials_of(sheet)
    del sheet
    pa.default_memory_pool().release_unused()
    return trials, None


def _plain(line: str) -> str:
    """As it was before a spreadsheet saved it."""
    return re.sub(r" *[,;\t] *| +", ",", line.replace('"', "").strip()).strip(",")


def _is_long(*lines: str) -> bool:
    return all(re.fullmatch(rf"0,\d+,{_NUMBER}", line) for line in lines)


def _header(head: str) -> re.Match[str] | None:
    names = r"(?=[\w\t ,;|\"#]+\r?$)"
    return re.search(rf"^{names}(?=.*\bclass\b).*?\b({_TIME})\b", head, re.I | re.M)


def _chance(trials: Trials) -> Floats:
    """Seeded by the file, since one unlucky seed would otherwise affect every file."""
    return np.random.default_rng(zlib.crc32(trials.observations.tobytes())).random(len(trials))


def _shuffled(trials: Trials) -> Trials:
    """Any random order is as good as the one that was lost, and the file's own is sorted."""
    chance = _chance(trials)
    order = np.argsort(chance if trials.block is None else trials.block + chance)
    block = None if trials.block is None else trials.block[order]
    secret = trials.classes[trials.secret[order]]
    return Trials(secret, trials.observations[order], block, trials.channels)


def _faded(trials: Trials) -> Trials:
    """A sixth of the trials, and ever fewer of the later, so that no class has an end.

    dudect-bencher cuts off the class that came up more often. The last moments of the run then
    belong to the other alone, and drift would look like a leak.
    """
    kept = _chance(trials) < np.linspace(1 / 3, 0, len(trials))
    kept[:2] = True
    secret = trials.classes[trials.secret[kept]]
    return Trials(secret, trials.observations[kept], None, trials.channels)


def _tlsfuzzer(path: Path, data: bytes, head: str) -> list[Trials]:
    first, second, *_ = [*filter(_plain, head.splitlines()), "", ""]
    if re.fullmatch(rf"\d+,\d+,{_NUMBER}", _plain(first)):  # measurements.csv
        required = ("block", "secret", "observation")
        sheet = sheet_of(path, data, required, (), others=False, names=required)
        return [_shuffled(each) for each in table.trials_of(sheet)]
    # timing.csv: a column for each class, and a row for each block. Its names may hold anything.
    delimiter = next((each for each in ";\t" if each in second), ",")
    count = len(next(csv.reader([first], delimiter=delimiter, skipinitialspace=True), []))
    if count < 2:
        raise BadInput(
            f"{path}: it has one column; give tlsfuzzer's timing.csv or measurements.csv"
        )
    names = [f"column {index + 1}" for index in range(count)]
    sheet = sheet_of(
        path, data.replace(first.encode(), b"", 1), names, (), others=False, names=names
    )
    times = np.column_stack([numbers(sheet, name) for name in names])
    block, secret = np.divmod(np.arange(times.size), count)
    return [_shuffled(Trials(secret, times.ravel(), block))]


def _dudect(path: Path, data: bytes, head: str) -> tuple[list[Trials], str | None]:
    header = _header(head)
    time = header[1].lower() if header else "time"
    names = () if header else ("class", time)
    sheet = sheet_of(path, data, ("class", time), ("benchname",), others=False, names=names)
    ours = {"class": "secret", time: "observation", "benchname": "channel"}
    columns = {ours[name]: column for name, column in sheet.columns.items()}
    # dudect-bencher writes its two classes in turns, and calls both of them 0.
    if in_turns := "channel" in columns and columns["secret"].unique().to_pylist() == ["0"]:
        turns = np.arange(len(columns["secret"])) % 2
        columns["secret"] = pa.chunked_array([turns]).cast(pa.string())
    parts = table.trials_of(replace(sheet, columns=columns))
    if not in_turns:
        return parts, None
    return [
        _shuffled(_faded(each)) for each in parts
    ], f"{_TRUST.format('dudect-bencher')}, and tests a sixth of the rows"
