# SPDX-License-Identifier: MIT
"""Lets a program import a module under the name that it had in an earlier release."""

from __future__ import annotations  # preflight imports this on old Pythons

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# A package's entry serves its modules too, unless they have their own.
_MODULES = {
    "bundle": "tools.bundle",
    "bundle.snapshot": "workflow.copies",
    "bundle.sources": "results.sources",
    "bundle.used": "workflow.used",
    "compare": "tools.compare",
    "container": "build.container",
    "hosts.container": "hosts.local.container",
    "lab": "hosts.lab",
    "lab.checks_base": "preflight",
    "lab.homecoming": "hosts.lab.restore",
    "plan.setup": "hosts.setup",
    "probe": "tools.probe",
    "scaffold": "tools.scaffold",
    "scan": "tools.scan",
    "stores": "tools",
    "stores.trace": "tools.stores",
    "targets": "hosts",
    "targets.base": "hosts.target",
    "targets.lab": "hosts.lab.target",
    "targets.local": "hosts.local.target",
    "targets.select": "plan.targets",
    "targets.twin": "hosts.twin.target",
    "twin": "hosts.twin",
    "twin.machine": "catalog.machines",
}
# The classes of those modules that have another name now, by the module's old name.
_CLASSES = {
    "bundle.snapshot": {"Snapshot": "Copies"},
    "compare.outcome": {"Comparison": "Judgement"},
    "lab.survey_boot": {"Grub": "GrubConfig"},
    "probe.findings": {"Cache": "CacheLevel"},
    "probe.survey": {"Survey": "Probe"},
    "scan.layout": {"Foreign": "Unsupported", "Section": "Region", "Symbol": "Region"},
    "scan.sites": {"Site": "FlushSite"},
}


class _Forwarder:
    """The last finder that Python asks, so it never hides a module that exists."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        top, _, old = name.partition(".")
        package, _, module = old.partition(".")
        new = _MODULES.get(old) or (package in _MODULES and f"{_MODULES[package]}.{module}")
        if top != "leakbench" or not new:
            return None
        return ModuleSpec(name, self, loader_state=f"{top}.{new}")  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        found = importlib.import_module(module.__spec__.loader_state)
        for old, new in _CLASSES.get(module.__name__.partition(".")[2], {}).items():
            setattr(found, old, getattr(found, new))
        if hasattr(found, "__path__"):
            module.__path__ = []  # or its modules would be loaded a second time
        else:
            sys.modules[module.__name__] = found


sys.meta_path.append(_Forwarder())
