# SPDX-License-Identifier: MIT
"""hyperfine's JSON, CSV or terminal output. Only the JSON has each process's time."""

import csv
import re
from collections.abc import Iterator
from typing import Any

from leakbench.errors import BadInput
from leakbench.formats.documents import documents
from leakbench.formats.measurement import Entry, Gap, Measurement, cost

_CSV = re.compile(r'^"?command"?([,;\t]) ?"?mean"?[,;\t] ?"?stddev.*\n', re.M)
_JSON = re.compile(r'"results"\s*:\s*\[')
_TITLE = re.compile(r"^[ \t]*Benchmark #?\d+: (.*)", re.M)
_TIME = re.compile(r"Time \((?:mean|abs)[^)]*\): +(\S+) (\S+)")
SIGNATURE = re.compile("|".join(each.pattern for each in (_CSV, _JSON, _TIME)), re.M)
_FAILED = "the command failed, and hyperfine was told to go on; mend it, and leave out -i"


def read(text: str) -> Iterator[Entry]:
    if _JSON.search(text):
        try:
            for _, document in documents(text):
                for result in document["results"]:
                    yield from _result(result)
        except (KeyError, OverflowError, TypeError, ValueError):
            raise BadInput(
                "its results do not each have a command and times; give a file that hyperfine "
                "wrote with --export-json"
            ) from None
    elif header := _CSV.search(text):
        lines = text[header.end() :].splitlines()
        for row in csv.reader(lines, delimiter=header[1], skipinitialspace=True):
            if row[:1] == ["Total"]:
                yield Gap(
                    "Total", "it looks like a sum of rows; remove it, or give it another name"
                )
            elif row[1:] and row[0].strip():
                yield cost(row[0].strip(), row[1], "s")
    else:
        _, *parts = _TITLE.split(text)
        for name, report in zip(map(str.strip, parts[::2]), parts[1::2], strict=True):
            if "non-zero exit code" in report:
                yield Gap(name, _FAILED)
            elif time := _TIME.search(report):
                yield cost(name, time[1], time[2].replace("\N{MICRO SIGN}", "u"))
            else:
                yield Gap(name, "the report is cut short; give all of hyperfine's output")


def _result(result: dict[str, Any]) -> Iterator[Entry]:
    # The name already holds the values of a parameter scan.
    name, times = str(result["command"]), [float(time) for time in result["times"]]
    if any(code != 0 for code in result.get("exit_codes", [])):
        yield Gap(name, _FAILED)
    elif min(times) <= 0:
        yield Gap(name, "it is too short to tell from the start of a shell; give hyperfine -N")
    else:
        yield from (Measurement(name, time, "s", process=i) for i, time in enumerate(times, 1))
