# SPDX-License-Identifier: MIT
"""The output of our own workloads: `metric NAME VALUE UNIT [KEY=VALUE ...]` lines."""

import re
from collections.abc import Iterator

from leakbench.errors import BadInput
from leakbench.formats.measurement import Measurement, number
from leakbench.formats.units import unit_of

SIGNATURE = re.compile(r"^metric \S+ [\d.]\S* \S", re.M)
# The harness adds this, a benchmark's name and its seconds, as the last line.
ELAPSED = "leakbench-elapsed"


def _is_rate(unit: str) -> bool:
    return unit.endswith("/s") or bool(unit_of(unit).higher_is_better)


def read(text: str) -> Iterator[Measurement]:
    lines = [line for line in text.splitlines() if line.startswith("metric ")]
    if not lines and (timed := re.search(rf"^{ELAPSED} (\S+) ([\d.]+)\n\Z", text, re.M)):
        yield Measurement(f"{timed[1]}-elapsed", float(timed[2]), "s", False, {})
    for line in lines:
        try:
            _, name, value, unit, *rest = line.split()
            params = {key: number(given) for key, given in (word.split("=") for word in rest)}
            yield Measurement(name, float(value), unit, _is_rate(unit), params)
        except ValueError:
            raise BadInput(f"'{line}' is not `metric NAME VALUE UNIT [KEY=VALUE ...]`") from None
