# SPDX-License-Identifier: MIT
"""The report of wrk or wrk2."""

import re
from collections.abc import Iterator

from leakbench.formats.measurement import Entry, Gap, cost
from leakbench.results.stored import Params

SIGNATURE = re.compile(r"^[ \t]*(Running \S+ test @|Requests/sec:)", re.M)
_START = re.compile(r"^(?=[ \t]*Running \S+ test @)", re.M)
_FAILURE = re.compile(r"(?:Socket errors|Non-2xx or 3xx responses):.*[1-9].*")
_LATENCY = re.compile(r"^[ \t]*Latency\s+(\d+(?:\.\d+)?)(us|ms|s|m)\b", re.M)
# A run that ends within wrk2's 10 s of calibration has no samples of the rate.
_WRK2 = re.compile(r"Thread calibration|HdrHistogram|Req/Sec\s+-?nan")
_MILLISECONDS = {"us": 0.001, "ms": 1, "s": 1000, "m": 60_000}
_METRIC = "requests"


def read(text: str, *, paced: bool = False) -> Iterator[Entry]:
    for report in filter(SIGNATURE.search, _START.split(text)):
        rate = re.search(r"Requests/sec:\s*(\S+)", report)
        if failed := _FAILURE.findall(report):
            # An error page is served faster than the real one, and wrk counts it all the same.
            said = "; ".join(map(str.strip, failed))
            yield Gap(_METRIC, f"requests failed ({said}); mend the server and run it again")
        elif not rate:
            yield Gap(_METRIC, "the report is cut short; give all of wrk's output")
        else:
            yield from _figures(report, rate[1], paced or bool(_WRK2.search(report)))


def _figures(report: str, rate: str, paced: bool) -> Iterator[Entry]:
    params: Params = {}
    if url := re.search(r"test @ \w+://[^/\s]*(\S*)", report):
        params["path"] = url[1] or "/"
    if load := re.search(r"(\d+) threads and (\d+) connections", report):
        params |= {"threads": int(load[1]), "connections": int(load[2])}
    # wrk2 sends at the rate that it was told to, so a defense shows only in its latency.
    yield cost(_METRIC, rate, "requests/s", params, rate=True, detail=paced)
    if latency := _LATENCY.search(report):
        milliseconds = f"{float(latency[1]) * _MILLISECONDS[latency[2]]:.9g}"
        yield cost("mean latency", milliseconds, "ms", params, detail=not paced)
