# SPDX-License-Identifier: MIT
"""SPEC CPU results, from runcpu's CSV or text report, or its raw (RSF) file.

A benchmark's cost is its run time: unlike its rate, that exists for every input size.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean, median_low

from leakbench.errors import BadInput
from leakbench.formats.measurement import Entry, Gap, Measurement, cost, number
from leakbench.results.stored import Params

_COLUMNS = r"^[ \t]*Benchmarks\s+(Copies|Threads|Ref\.)\s+Run Time"
SIGNATURE = re.compile(
    rf"^[ \t]*spec\.cpu\d+\.|Results Table|Benchmark\W+Base # (Copies|Threads)|{_COLUMNS}",
    re.M | re.I,
)
_RAW = re.compile(r"^[ \t]*spec\.cpu\d+\.([\w.]+):[ \t]*(.*?)[ \t]*$", re.M)
_RESULT = re.compile(r"results\.(\d{3})_(\w+)\.(base|peak)\.(\d+)\.(\w+)")
_HEADER = re.compile(r'\W*Benchmark"? *([,;\t|])', re.I)
_BENCHMARK = re.compile(r"\d{3}\.[A-Za-z]\w*")
# In a text report: the figures of one tuning, and its status. The median run has a star.
_TUNING = re.compile(r"\s+((?:(?:[\d.]+|--)\s+)*)(\*|[A-Z]{1,2})(?=\s|$)")
_BASE_WIDTH = 30
_SUCCESS, _NOT_RUN = "S", "NR"
_FAILURES = {
    _NOT_RUN: "it was not run",
    "CE": "it failed to compile",
    "RE": "it failed while running",
    "VE": "its output was wrong",
}


@dataclass(frozen=True)
class _Iteration:
    benchmark: str
    tune: str
    status: str
    seconds: str
    rate: str
    size: str
    copies: str
    threads: str
    error: str = ""

    @property
    def params(self) -> Params:
        """Whatever makes two times of one benchmark incomparable."""
        size = "ref" if self.size.startswith("ref") else self.size
        given = {"size": size, "tune": self.tune, "copies": self.copies, "threads": self.threads}
        params = {key: number(value) for key, value in given.items()}
        return {key: value for key, value in params.items() if value not in ("", "base", 1)}


def read(text: str) -> Iterator[Entry]:
    iterations = [*_raw(text), *_report(text), *_text_report(text)]
    attempted = {each.benchmark for each in iterations if each.status != _NOT_RUN}
    rates: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for each in iterations:
        if each.status == _SUCCESS:
            time = cost(each.benchmark, each.seconds, "s", each.params)
            rate = cost(
                f"{each.benchmark} rate", each.rate, "", each.params, rate=True, detail=True
            )
            yield time
            if isinstance(time, Measurement) and isinstance(rate, Measurement):
                rates[each.tune][each.benchmark].append(rate.value)
                yield rate
        elif each.status != _NOT_RUN or (each.tune == "base" and each.benchmark not in attempted):
            # A run that crashed still has a time, and it is the best of the suite.
            why = f"{_FAILURES.get(each.status, 'it failed')} (status {each.status or 'missing'})"
            yield Gap(each.benchmark, ": ".join(filter(None, [why, each.error])))
    for tune, by_benchmark in rates.items():
        mean = round(geometric_mean(map(median_low, by_benchmark.values())), 6)
        params: Params = {"tune": tune, "benchmarks": len(by_benchmark)}
        yield Measurement("geometric mean of rates", mean, "", True, params, detail=True)


def _raw(text: str) -> Iterator[_Iteration]:
    fields = _RAW.findall(text)
    size = next((value for key, value in fields if key == "size"), "")
    results: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
    for key, value in fields:
        if match := _RESULT.fullmatch(key):
            result = results[f"{match[1]}.{match[2]}", match[3], match[4]]
            if result.setdefault(match[5], value) != value:
                raise BadInput(f"{key} has two values; give each raw file separately")
    for (benchmark, tune, _), result in sorted(results.items()):
        status, seconds, rate, copies, threads, error = (
            result.get(key, "")
            for key in ("valid", "reported_time", "ratio", "copies", "threads", "errors000")
        )
        yield _Iteration(benchmark, tune, status, seconds, rate, size, copies, threads, error)


def _report(text: str) -> Iterator[_Iteration]:
    names: list[str] = []
    delimiter, has_full, repeats = ",", False, False
    for line in text.splitlines():
        if "results table" in line.lower():
            # The selected table repeats rows of the full one, and calls every failure "not run".
            has_full |= "full" in line.lower()
            repeats = has_full and "selected" in line.lower()
        elif header := _HEADER.match(line):
            delimiter = header[1]
            names = [name.lower().removeprefix("est. ") for name in _cells(line, delimiter)]
        elif names and not repeats and _BENCHMARK.fullmatch((_cells(line, delimiter) or [""])[0]):
            yield from _row(names, _cells(line, delimiter), delimiter)


def _text_report(text: str) -> Iterator[_Iteration]:
    named = re.search(r"set to '(test|train)'", text)
    first = ""
    for line in text.splitlines():
        if header := re.match(_COLUMNS, line, re.I):
            first = header[1].lower()
        elif line.lstrip().startswith("====="):  # the selected runs follow, a second time
            first = ""
        elif first and (name := _BENCHMARK.match(line := line.strip())):
            rest = line[name.end() :]
            only_peak = re.match(rf" {{{_BASE_WIDTH},}}\d", rest)
            tunes = ["peak"] if only_peak else ["base", "peak"]
            for tune, (figures, status) in zip(tunes, _TUNING.findall(rest), strict=False):
                count, seconds, rate, *_ = str(figures).split() + [""] * 3
                # Only the reference input has a rate.
                size = "ref" if rate.strip("-") else named[1] if named else "test or train"
                copies, threads = (count * (first == each) for each in ("copies", "threads"))
                status = status.replace("*", _SUCCESS)
                yield _Iteration(name[0], tune, status, seconds, rate, size, copies, threads)


def _cells(line: str, delimiter: str) -> list[str]:
    row = next(csv.reader([line[:4096]], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def _row(names: list[str], cells: list[str], delimiter: str) -> Iterator[_Iteration]:
    if not {"base run time", "base status"} <= {*names}:
        raise BadInput("its table lacks 'Base Run Time' or 'Base Status'; give runcpu's own CSV")
    # Not strict: runcpu leaves a field out of the row of a benchmark that was not run.
    row = defaultdict(str, zip(names, cells, strict=False))
    size = re.match(r"(ref|test|train)|", row["description"], re.I)
    for tune in ("base", "peak"):
        if tune == "base" or row["peak status"]:
            yield _Iteration(
                cells[0],
                tune,
                row[f"{tune} status"].upper(),
                _decimal(row[f"{tune} run time"], delimiter),
                _decimal(row[f"{tune} rate"] or row[f"{tune} ratio"], delimiter),
                size[0].lower() if size else "",
                row[f"{tune} # copies"],
                row[f"{tune} # threads"],
            )


def _decimal(cell: str, delimiter: str) -> str:
    """A spreadsheet may have saved the report again, with a decimal comma."""
    if delimiter != ";" and re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
        raise BadInput(f"'{cell}' could be a decimal or a thousand; give runcpu's own CSV")
    return cell.replace(",", ".") if re.fullmatch(r"\d+,\d+", cell) else cell
