# SPDX-License-Identifier: MIT
"""Copies of a twin, in each of which one assumed part or number is swapped."""

from collections.abc import Iterator
from functools import reduce

from leakbench.catalog import fitting
from leakbench.catalog.machines import Machine
from leakbench.catalog.overlay import overlaid
from leakbench.errors import BadInput
from leakbench.hosts.twin.target import TwinTarget

# Numbers that name something, and the guest's size, of which a half or a double means nothing.
_NO_QUANTITIES = ("cpu.", "slice_hash.", "threads_per_core", "memory.size_mib")
_CLOCKS = ("cpu.mhz", "cpu.counter_mhz")
_EMPTY_FIRST = "empty_first"

Swap = tuple[str, str, object]  # a parameter, and its new value in words and as an overlay has it


def targets(target: TwinTarget) -> Iterator[TwinTarget]:
    for name, words, value in swaps(target.machine):
        overlay = reduce(lambda inner, key: {key: inner}, reversed(name.split(".")), value)
        assert isinstance(overlay, dict)
        try:
            yield target.changed(f"{name} = {words}", overlaid(target.machine, overlay, name))
        except BadInput:  # the model has no such machine
            continue


def swaps(machine: Machine) -> Iterator[Swap]:
    for each in fitting.fitted(machine):
        name = each.socket.replace("_", ".")
        if each.part.kind in ("replacement", "inclusion") and _is_assumed(machine, f"{name}.part"):
            yield from _other_parts(name, each)
    for name, value in machine.parameters().items():
        quantity = name in _CLOCKS or not name.startswith(_NO_QUANTITIES)
        if not (quantity and _is_assumed(machine, name)) or ".replacement." in name:
            continue
        if isinstance(value, bool):
            yield name, str(not value).lower(), not value
        elif isinstance(value, int):
            others = sorted({value // 2, value * 2} - {value})
            yield from ((name, str(other), other) for other in others)
        elif name.startswith("parts."):
            yield name, "none", None


def _is_assumed(machine: Machine, name: str) -> bool:
    """So is what the file leaves to a default."""
    sources = [
        source
        for source, entries in machine.sources.items()
        if any(f"{name}.".startswith(f"{entry}.") for entry in entries)
    ]
    return name not in machine.parameters() or any("assumed" in source for source in sources)


def _other_parts(name: str, fitted: fitting.Fitted) -> Iterator[Swap]:
    for part in (part for part in fitting.shipped().values() if part.kind == fitted.part.kind):
        usual = {key: its.default for key, its in part.parameters.items()}
        forms = {part.name: usual}
        if _EMPTY_FIRST in usual:
            other = 1 - usual[_EMPTY_FIRST]
            forms[f"{part.name}, {_EMPTY_FIRST} {other}"] = usual | {_EMPTY_FIRST: other}
        for words, numbers in forms.items():
            if (part.name, numbers) != (fitted.part.name, fitted.parameters):
                yield name, words, {"part": part.name, **numbers}
