# SPDX-License-Identifier: MIT
"""redis-benchmark's output: `--csv` with or without its header, `-q`, or the default."""

import csv
import re
from collections.abc import Iterator

from leakbench.formats.measurement import Entry, Gap, cost
from leakbench.results.stored import Params

SIGNATURE = re.compile(
    r'^"?test"?,"?rps\b|^"[A-Z][A-Z\d_]+( [^"\n]*)?","\d+\.\d\d"|\d requests per second', re.M
)
# Not its upper-case ERROR, which says only that the server hides its configuration.
_ERROR = re.compile(r"(Error from server|Could not connect to|Error:).*")
_HEADING = re.compile(r"====== (.+) ======")
_RATE = re.compile(r"(?:(.+): )?(\S+) requests per second.*")
_ROW = re.compile(r'(".+"|[A-Za-z][^,]*)(,"?(-?[\d.]+|inf|-?nan)"?)+')
_SETTING = re.compile(
    r"(?P<clients>\d{1,9}) parallel clients|(?P<bytes>\d{1,12}) bytes payload"
    r"|keep alive: (?P<keep_alive>\d)"
)
_DEFAULTS = {"clients": 50, "bytes": 3, "keep_alive": 1}
_LATENCIES = ("mean", "min", "p50", "p95", "p99", "max")


def read(text: str) -> Iterator[Entry]:
    if error := _ERROR.search(text):
        said = error[0].strip()[:120]
        yield Gap("requests", f"requests failed ({said}); mend the server and run it again")
        return
    heading = "requests"
    params: Params = {}
    for line in map(str.strip, text.splitlines()):
        if title := _HEADING.fullmatch(line):
            heading, params = title[1], {}
        elif setting := _SETTING.fullmatch(line):
            params |= {
                key: int(value)
                for key, value in setting.groupdict().items()
                if value and int(value) != _DEFAULTS[key]
            }
        elif rate := _RATE.fullmatch(line):
            test = heading if rate[1] in (None, "throughput summary") else rate[1]
            yield cost(test, rate[2], "requests/s", dict(params), rate=True)
        elif len(line) < csv.field_size_limit() and _ROW.fullmatch(line):
            yield from _row(next(csv.reader([line])))


def _row(cells: list[str]) -> Iterator[Entry]:
    if len(cells) not in (2, 2 + len(_LATENCIES)):
        yield Gap(cells[0], f"its row has {len(cells)} fields; give the whole of `--csv`'s output")
        return
    yield cost(cells[0], cells[1], "requests/s", rate=True)
    for name, value in zip(_LATENCIES, cells[2:], strict=False):
        if value.strip("0."):  # a latency under a microsecond is printed as zero
            yield cost(f"{cells[0]} {name} latency", value, "ms", detail=True)
