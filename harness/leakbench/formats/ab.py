# SPDX-License-Identifier: MIT
"""ApacheBench's report."""

import re
from collections.abc import Iterator

from leakbench.formats.measurement import Entry, Gap, cost, number

SIGNATURE = re.compile(r"This is ApacheBench|^[ \t]*Complete requests:", re.M)
_START = re.compile(r"^(?=[ \t]*(?:This is ApacheBench|Server Software:))", re.M)
_FIELD = re.compile(r"^[ \t]*(\w[\w -]*):[ \t]+(\S+)", re.M)
_FAILURES = ("Failed requests", "Non-2xx responses", "Write errors")
_METRIC = "requests"


def read(text: str) -> Iterator[Entry]:
    for report in _START.split(text):
        # Reversed, to keep the first `Time per request`: the second is one over the rate.
        fields = dict(reversed(_FIELD.findall(report)))
        if aborted := re.search(r"^(apr_\w+: .*|Test aborted.*)", report, re.M):
            yield Gap(_METRIC, f"ab gave up ({aborted[1]}); mend the server and run it again")
        elif "Complete requests" in fields:
            yield from _figures(fields)


def _figures(fields: dict[str, str]) -> Iterator[Entry]:
    if failed := [f"{name}: {fields[name]}" for name in _FAILURES if fields.get(name, "0") != "0"]:
        fix = "mend the server, or give ab -l if the page's length varies, and run it again"
        yield Gap(_METRIC, f"requests failed ({'; '.join(failed)}); {fix}")
    elif not {"Failed requests", "Requests per second"} <= {*fields}:
        yield Gap(_METRIC, "the report is cut short; give all of ab's output")
    elif fields.get("Total transferred") == "0":
        # ab counts no failure when a server closes each connection unanswered.
        yield Gap(_METRIC, "nothing was transferred; mend the server and run it again")
    else:
        labels = {"path": "Document Path", "connections": "Concurrency Level"}
        params = {key: number(fields[label]) for key, label in labels.items() if label in fields}
        params |= {"keep_alive": 1} if "Keep-Alive requests" in fields else {}
        yield cost(_METRIC, fields["Requests per second"], "requests/s", params, rate=True)
        if latency := fields.get("Time per request"):
            yield cost("mean latency", latency, "ms", params, detail=True)
