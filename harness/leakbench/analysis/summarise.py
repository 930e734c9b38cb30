# SPDX-License-Identifier: MIT
"""The summary of one results folder, finished or not."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from leakbench.analysis import claims, findings, leakage, outcomes, overhead
from leakbench.analysis.outcomes import Outcome
from leakbench.results import versions
from leakbench.results.plan import PLAN, SUMMARY, StoredPlan
from leakbench.results.summary import (
    SNAPSHOT,
    AreaRow,
    Flip,
    LeakageRow,
    Provenance,
    Published,
    Summary,
)

_LATEST = {"date": "finished", SNAPSHOT: "snapshot", "fell back to it because": "fallback"}


def analyse(out: Path) -> Summary:
    """Write `summary.json`, and the tables that it points to."""
    plan = StoredPlan.load(out / PLAN)
    every = [outcomes.of(test, out) for test in plan.tests]
    summary = Summary(provenance=_provenance(plan.provenance, every))
    changes: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in every:
        changes[outcome.test.change].append(outcome)
    _add_rows(summary, changes.pop("", []), out)
    for change, theirs in changes.items():
        changed = Summary(provenance=summary.provenance)
        _add_rows(changed, theirs, out)
        _note_flips(summary.leakage, change, changed.leakage)
    summary.claims = [row for claim in plan.claims for row in claims.rows(claim, summary)]
    near = (claim for claim in plan.claims if claims.concerns(claim, plan.tests))
    summary.note_unchecked(Published.model_validate(claim.model_dump()) for claim in near)
    summary.failures = [outcome.failure for outcome in every if outcome.failure]
    summary.save(out / SUMMARY)
    return summary


def _add_rows(summary: Summary, every: Sequence[Outcome], out: Path) -> None:
    groups: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in every:
        groups[outcome.test.group].append(outcome)
    for group in groups.values():
        outcomes.refuse_mixed([*group, *groups.get(group[0].test.reference or "", [])])

    undefended: dict[str | None, LeakageRow] = {}
    for name, group in groups.items():
        evidence = summary.provenance.machines[group[0].test.machine].evidence
        if group[0].test.kind == "attack":
            # The plan lists a reference before the groups that name it.
            rows = [*leakage.rows(group, evidence, out, undefended.get(group[0].test.reference))]
            undefended[name] = rows[0]
            summary.leakage += rows
        elif group[0].test.kind == "circuit":
            lines = (line for each in group for line in each.parse(_lines) or [])
            summary.area += map(AreaRow.model_validate_json, lines)
        elif group[0].test.compared:
            summary.overhead += overhead.rows(group, evidence)
        else:
            summary.findings += findings.rows(group, evidence)
    leakage.doubt_lucky_leaks(summary.leakage)


def _lines(stdout: bytes, _: bytes) -> list[bytes]:
    return stdout.splitlines()


def _note_flips(rows: Sequence[LeakageRow], change: str, changed: Sequence[LeakageRow]) -> None:
    for row, other in product(rows, changed):
        names = ("attack", "defense", "machine", "params")
        judged = not any(each.failed or each.verdict == "unsupported" for each in (row, other))
        if judged and all(getattr(row, name) == getattr(other, name) for name in names):
            row.changes_tried += 1
            if other.verdict != row.verdict:
                row.flips.append(Flip(change=change, verdict=other.verdict, reason=other.reason))


def _provenance(planned: Provenance, every: Sequence[Outcome]) -> Provenance:
    provenance = planned.model_copy(deep=True)
    facts: dict[tuple[str, str], set[str]] = defaultdict(set)
    for outcome in every:
        if result := outcome.result:
            for label, text in result.facts.items():
                facts[outcome.test.machine, label].add(text)
    for (machine, label), texts in facts.items():
        provenance.machines[machine].facts[label] = "; ".join(sorted(texts))
    results = [outcome.result for outcome in every if outcome.result]
    provenance.packages = versions.merged(result.packages for result in results)
    for label, field in _LATEST.items():
        if text := max((getattr(result, field) for result in results), default=""):
            provenance.runs[0][label] = text
    return provenance
