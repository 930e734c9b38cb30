# SPDX-License-Identifier: MIT
"""Rules for the harness as a whole."""

import ast
import importlib
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import leakbench
from leakbench import paths
from leakbench.catalog.index import Catalog

PACKAGE = Path(leakbench.__file__).parent
SOURCES = {str(path.relative_to(PACKAGE)): path.read_text() for path in PACKAGE.rglob("*.py")}
# There `fase` is hardware: a section of a machine file, or part of the rtl's core.
HARDWARE = {
    (file, "fase")
    for file in (
        "build/rocket.py",
        "catalog/machines.py",
        "catalog/fitting.py",
        "hosts/rtl/target.py",
        "hosts/twin/boards.py",
        "hosts/twin/qemu.py",
    )
}
# The modules of commit ca07e52, by package, but for leakbench.workflow.
RELEASED = {
    "leakbench": "api errors paths preflight storage",
    "leakbench.analysis": "claims events findings leakage outcomes overhead own_table summarise",
    "leakbench.build": "arch cache debian kernel programs recipe root synthesis",
    "leakbench.bundle": "archive contents differences repeat snapshot sources used",
    "leakbench.catalog": "circuits experiments index manifests reader",
    "leakbench.cli": """
        bundle cache compare doctor estimate execute importing listing new options probe progress
        report restore run scan stores synth tables
    """,
    "leakbench.compare": "baseline environment gate outcome render rules significance",
    "leakbench.container": "keeper mode overlay sources",
    "leakbench.formats": """
        ab attack benchmarks cpuinfo csv_text documents elf fetchbench lmbench mastik measurement
        metrics notes pyperf redis spec table table_cells table_file table_frame tidy unixbench
        wrk
    """,
    "leakbench.hosts": "base container lab local settings twin",
    "leakbench.lab": """
        boots checks checks_base checks_boot checks_laptop checks_prefetch homecoming hostfile
        hygiene hygiene_scripts hygiene_throttle inventory kernels loaders owner resctrl sandbox
        session ssh survey survey_boot survey_dump survey_laptop topology
    """,
    "leakbench.plan": "claimed jobs planner request selection setup",
    "leakbench.probe": """
        findings hierarchy machine_file prefetchers program survey text timer walks
    """,
    "leakbench.report": """
        costs files findings folders groups html matrix overview sections spreads tables terminal
        trials wording
    """,
    "leakbench.report.figures": "canvas charts leakage overhead overview",
    "leakbench.results": "chart claim inside merge plan raw stored summary",
    "leakbench.scaffold": "create",
    "leakbench.scan": "decode layout render sites tree",
    "leakbench.stats": """
        blocks information leakage order overhead rare recovery saving significance size trials
        verdict views
    """,
    "leakbench.stores": "trace",
    "leakbench.targets": "base lab local select twin",
    "leakbench.twin": "boards builds devicetree machine protocol qemu",
}
# Its classes that have another name or module now.
RENAMED = {
    "leakbench.compare.outcome": "Comparison",
    "leakbench.formats.cpuinfo": "Cpu",
    "leakbench.hosts.lab": "LabHost Trial",
    "leakbench.hosts.local": "LocalHost",
    "leakbench.lab.checks_base": "Check",
    "leakbench.lab.survey_boot": "Grub",
    "leakbench.preflight": "Finding",
    "leakbench.probe.findings": "Cache",
    "leakbench.probe.survey": "Survey",
    "leakbench.report.costs": "Line",
    "leakbench.scan.layout": "Foreign Section Symbol",
    "leakbench.scan.sites": "Site",
}


def test_no_class_name_is_defined_twice() -> None:
    homes = defaultdict(list)
    for file, text in SOURCES.items():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(file)
    assert {name: files for name, files in homes.items() if files[1:]} == {}


def test_the_harness_names_no_defense() -> None:
    defenses = Catalog([paths.shipped()]).defenses.values()
    names = {name for each in defenses for name in (each.name, each.folder.name)}
    named = {
        (file, name)
        for file, text in SOURCES.items()
        for name in names
        if re.search(rf"(?<![a-z]){name.replace('-', '[-_]')}(?![a-z])", text, re.I)
    }
    assert named - HARDWARE == set()


@pytest.mark.parametrize("package", RELEASED)
def test_released_modules_import_under_their_old_names(package: str) -> None:
    for module in RELEASED[package].split():
        assert importlib.import_module(f"{package}.{module}")


@pytest.mark.parametrize("module", RENAMED)
def test_renamed_classes_import_under_their_old_names(module: str) -> None:
    for name in RENAMED[module].split():
        assert isinstance(getattr(importlib.import_module(module), name), type)


def test_a_job_starts_without_the_libraries_of_the_analysis():
    script = (
        "import sys, leakbench.workflow.runner, leakbench.hosts.twin.target; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"pandas", "pyarrow", "scipy"}.isdisjoint(loaded)
