# SPDX-License-Identifier: MIT
"""How a repeat differs from the run in its bundle, one line for each thing."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from leakbench.plan.planner import Plan
from leakbench.results.plan import PLAN, SUMMARY, StoredPlan, Test
from leakbench.results.raw import RawFiles
from leakbench.results.sources import CHECKOUT, OWN, RECORD, Sources
from leakbench.results.summary import Summary
from leakbench.workflow.copies import Copies


def before(original: Path, plan: Plan) -> Iterator[str]:
    """What is known without building anything."""
    then, now = Sources.load(original / RECORD), Copies(plan).sources
    was, planned = StoredPlan.load(original / PLAN), plan.stored()
    yield from _changed("", _software(then, was), _software(now, planned))
    yield from _changed(
        "Python package ", was.provenance.python_packages, planned.provenance.python_packages
    )
    for name in sorted(then.files.keys() | now.files.keys()):
        # The user's own files come from the bundle itself.
        if name.split("/")[0] not in (OWN, CHECKOUT) and then.files.get(name) != now.files.get(
            name
        ):
            if name in then.files and name in now.files:
                yield f"source {name}: changed"
            else:
                yield f"source {name}: only {'in the bundle' if name in then.files else 'here'}"
    for name, reason in then.withheld.items():
        yield f"source {name}: not in the bundle, because {reason}"
    for path, fingerprint in then.trees.items():
        if now.trees.get(path) != fingerprint:
            yield f"kernel tree {path}: another tree here, or one with other file sizes or times"
    old, new = _tests(was), _tests(planned)
    for where, only in (("in the bundle", old.keys() - new), ("here", new.keys() - old)):
        if only:
            test = (old | new)[min(only)]
            yield f"tests planned only {where}: {len(only)}, such as {test.label} on {test.machine}"


def after(original: Path, out: Path) -> Iterator[str]:
    then, now = (Summary.load(folder / SUMMARY).provenance for folder in (original, out))
    snapshot = then.snapshot
    # The first release listed its whole root, with what other runs needed, and had no snapshot.
    old, new = then.packages.keys(), now.packages.keys()
    names = old | new if snapshot else old & new
    theirs = {name: then.packages.get(name, "none") for name in names}
    if not now.packages:
        yield "Debian packages: unknown here, since no test has run"
    elif changed := [*_changed("Debian package ", theirs, now.packages)]:
        yield from changed
        if snapshot:
            yield f"Debian: to get the bundle's, set LEAKBENCH_MIRROR to the snapshot {snapshot}"
    for name in sorted(then.machines.keys() & now.machines.keys()):
        yield from _changed(f"{name}'s ", then.machines[name].facts, now.machines[name].facts)


def identical_samples(original: Path, out: Path) -> tuple[int, int]:
    """How many modelled tests printed the same bytes, and how many have a result on both sides."""
    was, planned = StoredPlan.load(original / PLAN), StoredPlan.load(out / PLAN)
    old, same = _tests(was), []
    for key, test in _tests(planned).items():
        if key in old and planned.provenance.machines[test.machine].evidence == "modelled":
            first, second = RawFiles(original, old[key].id), RawFiles(out, test.id)
            if first.finished() and second.finished():
                same.append(first.output()[0] == second.output()[0])
    return sum(same), len(same)


def _tests(plan: StoredPlan) -> dict[str, Test]:
    """Not by id, which changes with any source."""
    return {f"{test.group} {test.label}": test for test in plan.tests}


def _software(sources: Sources, plan: StoredPlan) -> dict[str, str]:
    return {
        "leakbench": plan.provenance.runs[0].get("version", "unknown"),
        "leakbench's code": sources.code,
        "Python": sources.python,
        "LEAKBENCH_MIRROR": sources.mirror or "the default",
    }


def _changed(kind: str, then: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    for name in sorted(then):
        if then[name] != now.get(name):
            yield f"{kind}{name}: {then[name]} in the bundle, {now.get(name, 'none')} here"
