# SPDX-License-Identifier: MIT
"""Several runs as one summary."""

from collections.abc import Collection, Hashable, Mapping
from pathlib import Path

from leakbench.errors import BadInput
from leakbench.results import versions
from leakbench.results.summary import FindingRow, LeakageRow, OverheadRow, Summary

Row = LeakageRow | OverheadRow | FindingRow


def identity(row: Row) -> tuple[Hashable, ...]:
    """What a row is about. No two rows of a summary share it."""
    params = " ".join(f"{key}={value}" for key, value in sorted(row.params.items()))
    if isinstance(row, LeakageRow):
        return (row.machine, row.attack, row.defense, params)
    if isinstance(row, FindingRow):
        return (row.machine, row.workload, row.benchmark, row.metric, row.defense, params)
    return (row.machine, row.workload, row.metric, row.defense, row.baseline, params)


def merge(summaries: Mapping[Path, Summary]) -> Summary:
    merged = Summary()
    seen: dict[tuple[Hashable, ...], Path] = {}
    for folder, summary in summaries.items():
        rows: list[Row] = [*summary.leakage, *summary.overhead, *summary.findings]
        for key in map(identity, rows):
            if seen.setdefault(key, folder) != folder:
                what = ", ".join(str(part) for part in key if part)
                raise BadInput(f"{seen[key]} and {folder} both hold '{what}'; report them apart")
        merged.leakage += summary.leakage
        merged.overhead += summary.overhead
        merged.findings += summary.findings
        merged.area += [row for row in summary.area if row not in merged.area]
        merged.claims += summary.claims
        merged.failures += summary.failures
        ours, theirs = merged.provenance, summary.provenance
        ours.runs += theirs.runs
        ours.machines |= theirs.machines
        ours.descriptions |= theirs.descriptions
        ours.channels |= theirs.channels
        ours.forms |= theirs.forms
        ours.victims = list(dict.fromkeys([*ours.victims, *theirs.victims]))
        ours.packages = versions.merged([ours.packages, theirs.packages])
        ours.python_packages = versions.merged([ours.python_packages, theirs.python_packages])
    _keep_errors_with_their_costs(merged, summaries.values())
    _drop_unsupported_claims(merged)
    merged.note_unchecked(each for its in summaries.values() for each in its.unchecked_claims)
    return merged


def _keep_errors_with_their_costs(merged: Summary, parts: Collection[Summary]) -> None:
    """The error of one version of a twin does not apply to another's costs."""
    machines = merged.provenance.machines
    for name, info in machines.items():
        priced = (its for its in parts if any(row.machine == name for row in its.overhead))
        if errors := [its.provenance.twin_error(name) for its in priced]:
            agreed = errors[0] if all(each == errors[0] for each in errors) else None
            machines[name] = info.model_copy(update={"twin_error": agreed})


def _drop_unsupported_claims(summary: Summary) -> None:
    """A claim is not listed as unchecked if another run has checked it."""
    cannot = {(row.machine, row.reason) for row in summary.leakage if row.verdict == "unsupported"}
    able = {row.id for row in summary.claims if (row.machine, row.reason) not in cannot}
    summary.claims = [
        row
        for row in summary.claims
        if (row.machine, row.reason) not in cannot or row.id not in able
    ]
