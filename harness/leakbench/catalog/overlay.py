# SPDX-License-Identifier: MIT
"""A machine with some of its parameters or parts changed."""

from collections.abc import Mapping
from typing import Any

from leakbench.catalog import fitting, reader
from leakbench.catalog.machines import DESCRIPTION, Machine
from leakbench.errors import BadInput


def overlaid(machine: Machine, overlay: Mapping[str, Any], where: str) -> Machine:
    """It keeps its name. Its mechanisms come and go with the parts that provide them."""
    for name in (name for name in DESCRIPTION if name in overlay):
        raise BadInput(f"{where}: {name}: only parameters and parts can be changed; remove it")
    fields = _merged(machine.model_dump(exclude_none=True), overlay)
    sections = [name for name, its in fields.items() if name not in DESCRIPTION and its != {}]
    changed = reader.validate(
        fields | {"mechanisms": [], "sources": {"an overlay": sections}}, Machine, where
    )
    changed._parts = machine._parts
    fitting.check(changed, where)
    unclaimed = fitting.provided(machine) - {*machine.mechanisms}
    return changed.model_copy(update={"mechanisms": sorted(fitting.provided(changed) - unclaimed)})


def _merged(fields: Mapping[str, Any], overlay: Mapping[str, Any]) -> dict[str, Any]:
    """Null removes a field, and another part does not inherit the parameters of the last."""
    found = dict(fields) if overlay.get("part") in (None, fields.get("part")) else {}
    for name, value in overlay.items():
        if isinstance(value, dict) and isinstance(found.get(name), dict):
            found[name] = _merged(found[name], value)
        else:
            found[name] = value
    return {name: value for name, value in found.items() if value is not None}
