# SPDX-License-Identifier: MIT
"""pyperf's JSON. Each worker process is an independent run; its values are not."""

import re
from collections.abc import Iterator
from typing import Any

from leakbench.errors import BadInput
from leakbench.formats.documents import documents
from leakbench.formats.measurement import Entry, Gap, Measurement

# Google Benchmark's JSON has `benchmarks` too.
SIGNATURE = re.compile(r'\A(?!.*"real_time").*"benchmarks"\s*:\s*\[', re.S)
_UNITS = {"second": "s", "byte": "B", "integer": ""}


def read(text: str) -> Iterator[Entry]:
    for _, suite in documents(text):
        try:
            for benchmark in suite["benchmarks"]:
                yield from _benchmark(benchmark, suite.get("metadata", {}))
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            raise BadInput(
                "its benchmarks do not each have a name and runs of numbers; "
                "give a file that pyperf wrote with -o"
            ) from None


def _benchmark(benchmark: dict[str, Any], shared: dict[str, Any]) -> Iterator[Entry]:
    metadata = shared | benchmark.get("metadata", {})
    name, unit = str(metadata["name"]), _UNITS[metadata.get("unit", "second")]
    # The first process only calibrates, and has no values.
    processes = [run["values"] for run in benchmark["runs"] if run.get("values")]
    if not processes:
        yield Gap(name, "it has only warm-up values")
    for process, values in enumerate(processes, 1):
        for value in values:
            yield Measurement(name, float(value), unit, process=process)
