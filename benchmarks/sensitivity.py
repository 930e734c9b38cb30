# SPDX-License-Identifier: MIT
"""Which of the claims' verdicts change when an assumed parameter is halved or doubled."""

import argparse
import copy
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from leakbench.analysis.summarise import analyse
from leakbench.catalog.index import Catalog, check_name
from leakbench.catalog.machines import Machine
from leakbench.errors import LeakbenchError
from leakbench.plan import claimed, planner
from leakbench.plan.job import Job
from leakbench.plan.request import Request
from leakbench.report import wording
from leakbench.results.plan import PLAN
from leakbench.workflow import runner

# Numbers that name something, and the guest's size, of which a half or a double means nothing.
NO_QUANTITIES = ("cpu.", "slice_hash.", "threads_per_core", "memory.size_mib")
CLOCKS = ("cpu.mhz", "cpu.counter_mhz")
# Recovering their usual number of keys takes these attacks longer than all their trials.
FEWER_KEYS = {"sms": 20, "prime-probe-llc": 1}


def assumed(machine: Machine) -> dict[str, int]:
    entries = [
        each for source, its in machine.sources.items() if "assumed" in source for each in its
    ]
    return {
        name: value
        for name, value in machine.parameters().items()
        if any(f"{name}.".startswith(f"{entry}.") for entry in entries)
        and type(value) is int
        and (name in CLOCKS or not name.startswith(NO_QUANTITIES))
    }


def changed(machine: Machine, name: str, value: int) -> Machine | None:
    """None if the model has no such machine."""
    fields = section = machine.model_dump()
    *outer, last = name.split(".")
    for part in outer:
        section = section[part]
    section[last] = value
    try:
        return Machine.model_validate(fields)
    except ValidationError:
        return None


def shortened(job: Job) -> Job:
    (test,) = job.tests
    if keys := FEWER_KEYS.get(test.subject):
        script = test.script.replace(" --trials ", f" --keys {keys} --trials ")
        test = test.model_copy(update={"script": script})
    return replace(job, tests=[test])


def verdicts(catalog: Catalog, machine: Machine, claims: list[str], out: Path) -> dict[str, str]:
    """The machine keeps its name, and so every test keeps its seed."""
    catalog = copy.copy(catalog)
    catalog.machines = {machine.name: machine}
    plan = planner.make(Request(platform="twin", machines=[machine.name], claims=claims), catalog)
    plan.stored().save(out / PLAN)
    for job in plan.jobs.values():
        runner.run(shortened(job), out)
    rows = wording.with_variants_named(analyse(out)).leakage
    return {
        f"{wording.with_params(row.attack, row.params)} under {row.defense}": wording.verdict(row)
        for row in rows
    }


def variants(machine: Machine, only: list[str]) -> Iterator[tuple[str, Machine | None]]:
    for name, value in assumed(machine).items():
        if not only or name.startswith(tuple(only)):
            for other in sorted({value // 2, value * 2} - {value}):
                yield f"{name}={other}", changed(machine, name, other)


def show(catalog: Catalog, name: str, options: argparse.Namespace) -> None:
    check_name(name, catalog.machines, "machine", "--machine")
    machine, out = catalog.machines[name], options.out / name
    claims = [
        claim.id
        for claim in catalog.claims.values()
        if claim.attack in (options.attack or catalog.attacks)
        and name in claimed.places(catalog, claim)
        and not catalog.attacks[claim.attack].modelled
    ]
    if not claims:
        return
    before = verdicts(catalog, machine, claims, out / "unchanged")
    every = dict(variants(machine, options.parameter or []))
    valid = {label: each for label, each in every.items() if each}
    print(f"{name}: {len(before)} verdicts on {len(valid)} changed machines")
    for test, verdict in before.items():
        print(f"  unchanged: {test}: {verdict}", flush=True)
    print(f"  out of the model's range: {', '.join(sorted(every.keys() - valid)) or 'none'}")
    with ThreadPoolExecutor(options.jobs) as pool:
        found = pool.map(lambda label: verdicts(catalog, valid[label], claims, out / label), valid)
        for label, after in zip(valid, found, strict=True):
            for test in (test for test in before if after[test] != before[test]):
                print(f"  {label}: {test}: {before[test]} -> {after[test]}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machine", action="append")
    parser.add_argument("--attack", action="append")
    parser.add_argument("--parameter", action="append", help="only those that start so")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--out", type=Path, default=Path("results/sensitivity"))
    arguments = parser.parse_args()
    try:
        known = Catalog()
        for each in arguments.machine or known.machines:
            show(known, each, arguments)
    except LeakbenchError as error:
        sys.exit(str(error))
