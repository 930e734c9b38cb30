# SPDX-License-Identifier: MIT
"""Reading either side of a comparison, and writing a baseline that is small enough to commit."""

import json
from pathlib import Path
from typing import Any

from leakbench.errors import BadInput, printable
from leakbench.results.plan import PLAN, SUMMARY
from leakbench.results.summary import LeakageRow, OverheadRow, Summary
from leakbench.storage import write_atomic
from leakbench.tools.compare.gate import by_identity, describe

MAX_BYTES = 64 << 20
_UNUSED = {"recovered_by_key", "view", "classes", "notes", "table", "bits_by_replicate"}


def file_of(path: Path) -> Path:
    return path / SUMMARY if path.is_dir() else path


def read(path: Path) -> Summary:
    file = file_of(path)
    if not file.is_file():
        if (path / PLAN).exists():
            raise BadInput(f"{path} has no {SUMMARY} yet; `leakbench report {path}` writes it")
        raise BadInput(
            f"{path} holds no results; name a results folder, a {SUMMARY}, "
            "or a baseline made with `leakbench compare BASELINE RESULTS --accept`"
        )
    if file.stat().st_size > MAX_BYTES:
        raise BadInput(f"{file} is over {MAX_BYTES >> 20} MiB, which no summary is; name another")
    try:
        summary = Summary.load(file)
    except RecursionError:
        raise BadInput(f"{file} is nested too deeply to be a summary; name another") from None
    rows = by_identity(summary)
    if not (rows or summary.failures):
        raise BadInput(f"{file} has no rows; name the {SUMMARY} of a run that has some")
    fix = "write it again with `leakbench report` or --accept"
    if len(rows) < len(summary.leakage) + len(summary.overhead) + len(summary.findings):
        raise BadInput(f"{file} holds a row twice; {fix}")
    for row in rows.values():
        if isinstance(row, LeakageRow | OverheadRow) and (field := _impossible(row)):
            name = printable(describe(row).name)
            raise BadInput(f"{file}: '{name}' has an impossible {field}; {fix}")
    return summary


def _impossible(row: LeakageRow | OverheadRow) -> str | None:
    """A NaN is never above a threshold, so it would pass every test."""
    limits = {"p_value": (0.0, 1.0), "recovery_p_value": (0.0, 1.0)}
    limits |= {"bits": (0.0, 64.0), "bits_upper": (0.0, 64.0)}
    if isinstance(row, OverheadRow):
        limits = {"ratio": (1e-305, 1e305), "log_error": (0.0, 1e4), "df": (1.0, 1e12)}
    for field, (low, high) in limits.items():
        if (value := getattr(row, field)) is not None and not low <= value <= high:
            return field
    return None


def destination(path: Path) -> Path:
    file = file_of(path)
    if file.name == SUMMARY and (file.parent / PLAN).exists():
        raise BadInput(
            f"--accept would overwrite the results in {file.parent}; "
            "name a file of its own as OLD, such as baseline.json"
        )
    return file


def write(summary: Summary, file: Path) -> None:
    """A summary less what only the report uses, with one row a line so that it diffs well."""
    unused: dict[str, Any] = dict.fromkeys(_UNUSED, True)
    unused["sites"] = {"__all__": {"source", "caller"}}
    parts = [f'"format": {summary.format}']
    for name in ("leakage", "overhead", "findings"):
        lines = sorted(
            row.model_dump_json(exclude=unused, exclude_defaults=True)
            for row in getattr(summary, name)
        )
        parts.append(f'"{name}": [' + ",".join(f"\n {line}" for line in lines) + "\n]")
    for_the_page = {"channels", "descriptions", "forms", "victims"}
    provenance = summary.provenance.model_dump(exclude=for_the_page)
    parts.append(f'"provenance": {json.dumps(provenance, indent=1)}')
    write_atomic(file, "{\n" + ",\n".join(parts) + "\n}\n")
