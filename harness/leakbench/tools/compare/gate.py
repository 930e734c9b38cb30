# SPDX-License-Identifier: MIT
"""Two summaries, row by row."""

from collections.abc import Hashable

from leakbench.errors import BadInput, printable
from leakbench.report import wording
from leakbench.results.merge import Row, identity
from leakbench.results.summary import VARIANT, LeakageRow, OverheadRow, Summary
from leakbench.stats.family import holm
from leakbench.stats.size import ALPHA
from leakbench.tools.compare import environment
from leakbench.tools.compare.outcome import STATUSES, Judged, Judgement
from leakbench.tools.compare.rules import rule, stricter

Rows = dict[tuple[Hashable, ...], Row]


def compare(old: Summary, new: Summary, *, strict: bool = False) -> Judgement:
    before, after = by_identity(old), by_identity(new)
    _require_same_evidence(before, after)
    every = before | after
    rulings = {key: rule(before.get(key), after.get(key), old, new) for key in every}
    tested = {key: each.p_value for key, each in rulings.items() if each.p_value is not None}
    adjusted = dict(zip(tested, holm(list(tested.values())), strict=True))

    rows = []
    for key, ruling in rulings.items():
        if ruling.if_significant and adjusted[key] < ALPHA:
            ruling = ruling.if_significant
        if strict:
            ruling = stricter(ruling, before.get(key), after.get(key))
        row = describe(every[key])
        row.status, row.reason, row.p_value = ruling.status, ruling.reason, adjusted.get(key)
        row.old, row.new = _value(before.get(key)), _value(after.get(key))
        rows.append(row)
    rows += [
        Judged(kind="run", machine=f.machine, name=f.test, status="undecided", reason=f.reason)
        for f in new.failures
    ]
    rows.sort(key=lambda row: STATUSES.index(row.status))
    return Judgement(rows=rows, environment=environment.changes(old.provenance, new.provenance))


def by_identity(summary: Summary) -> Rows:
    rows: list[Row] = [*summary.leakage, *summary.overhead, *summary.findings]
    return {(type(row), *identity(row)): row for row in rows}


def describe(row: Row) -> Judged:
    params = dict(row.params)
    variant = params.pop(VARIANT, None)
    defense = wording.defense(row.defense) + (f":{variant}" if variant else "")
    if isinstance(row, LeakageRow):
        name = f"{wording.with_params(row.attack, params)}, {defense}"
        return Judged(kind="leakage", machine=row.machine, name=name)
    if isinstance(row, OverheadRow):
        metric = wording.with_params(wording.metric_name(row), params)
        name = f"{row.workload}: {metric}, {defense} against {wording.defense(row.baseline)}"
        return Judged(kind="overhead", machine=row.machine, name=name)
    metric = wording.with_params(f"{row.benchmark} {row.metric}".strip(), params)
    return Judged(kind="finding", machine=row.machine, name=f"{row.workload}: {metric}, {defense}")


def _value(row: Row | None) -> str | None:
    if isinstance(row, LeakageRow):
        return wording.verdict(row)
    if isinstance(row, OverheadRow):
        return f"{wording.ratio(row.ratio)} {wording.interval(row)}".strip()
    return None if row is None else wording.finding(row)


def _require_same_evidence(before: Rows, after: Rows) -> None:
    fix = "compare two runs of the same platform"
    shared = [key for key in before if key in after]
    for key in shared:
        if (was := before[key].evidence) != (now := after[key].evidence):
            name = printable(describe(after[key]).name)
            raise BadInput(f"'{name}' is {was} in OLD and {now} in NEW; {fix}")
    old, new = (sorted({row.evidence for row in rows.values()}) for rows in (before, after))
    if not shared and old and new and old != new:
        raise BadInput(f"OLD is {' and '.join(old)} and NEW is {' and '.join(new)}; {fix}")
