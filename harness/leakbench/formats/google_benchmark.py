# SPDX-License-Identifier: MIT
"""Google Benchmark's JSON, CSV or terminal output. Its repetitions share one process."""

import csv
import re
from collections.abc import Iterator, Mapping
from typing import Any

from leakbench.errors import BadInput
from leakbench.formats.documents import documents
from leakbench.formats.measurement import Entry, Gap, cost

_JSON = re.compile(r'"real_time"\s*:')
_CSV = re.compile(r'^"?name"?([,;\t]) ?"?iterations"?[,;\t] ?"?real_time', re.M)
_TABLE = re.compile(r"^[ \t]*Benchmark\s+Time\s+CPU\s+Iterations", re.M)
SIGNATURE = re.compile("|".join(each.pattern for each in (_JSON, _CSV, _TABLE)), re.M)
_ROW = re.compile(
    r"(?P<name>\S.*?) (?:(?P<real_time>\S+) (?P<time_unit>[num]?s) (?P<cpu_time>\S+) [num]?s \d+.*"
    r"|(?:ERROR OCCURRED|SKIPPED): (?P<error_message>.*))"
)
_AGGREGATE = re.compile(r"(.*)_(mean|median|stddev|cv|BigO|RMS)")


def read(text: str) -> Iterator[Entry]:
    try:
        rows = [(*_named(row), row) for row in _rows(text)]
        # With --benchmark_report_aggregates_only, the mean is all that is left of them.
        repeated = {name for name, aggregate, _ in rows if not aggregate}
        for name, aggregate, row in rows:
            if aggregate == ("" if name in repeated else "mean"):
                yield from _figures(name, row)
    except (AttributeError, KeyError, TypeError, csv.Error):
        raise BadInput(
            "its benchmarks do not each have a name, times and a unit; give a file that was "
            "written with --benchmark_out"
        ) from None


def _rows(text: str) -> Iterator[Mapping[str, Any]]:
    if _JSON.search(text):
        yield from (row for _, document in documents(text) for row in document["benchmarks"])
    elif header := _CSV.search(text):
        lines = text[header.start() :].splitlines()
        rows = csv.DictReader(lines, delimiter=header[1], skipinitialspace=True)
        yield from (row for row in rows if row["name"] != "name" and row["time_unit"] is not None)
    else:
        found = (_ROW.fullmatch(" ".join(line.split())) for line in text.splitlines())
        yield from (row.groupdict() for row in found if row)


def _named(row: Mapping[str, Any]) -> tuple[str, str]:
    """The benchmark, and the statistic over its repetitions that the row holds, if any."""
    if "run_type" in row:
        return str(row.get("run_name", row["name"])), row.get("aggregate_name", "")
    found = _AGGREGATE.fullmatch(row["name"])
    return (found[1], found[2]) if found else (row["name"], "")


def _figures(name: str, row: Mapping[str, Any]) -> Iterator[Entry]:
    if why := row.get("error_message") or row.get("skip_message"):
        yield Gap(name, f"it did not run ({why})")
        return
    yield cost(name, str(row["real_time"]), str(row["time_unit"]))
    if row.get("cpu_time") and str(row["cpu_time"]).strip("0."):
        yield cost(f"{name} CPU time", str(row["cpu_time"]), str(row["time_unit"]), detail=True)
