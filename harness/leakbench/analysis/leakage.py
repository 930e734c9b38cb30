# SPDX-License-Identifier: MIT
"""Leakage rows: each attack's trials, judged beside its undefended control."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from leakbench.analysis import events
from leakbench.analysis.outcomes import Outcome
from leakbench.errors import BadInput
from leakbench.formats import attack
from leakbench.results.summary import UNDEFENDED, Evidence, LeakageRow
from leakbench.stats.leakage import assess
from leakbench.stats.recovery import Recovery, assess_recovery
from leakbench.stats.size import ALPHA
from leakbench.stats.trials import Trials
from leakbench.stats.verdict import Control, decide
from leakbench.storage import write_atomic

_CLASS = "class."


def _as_control(row: LeakageRow) -> Control:
    if not row.trials:
        return Control.MISSING
    return Control.LEAKED if row.verdict == "leak" else Control.NOT_LEAKED


def rows(
    group: Sequence[Outcome], evidence: Evidence, out: Path, reference: LeakageRow | None = None
) -> Iterator[LeakageRow]:
    """The undefended row first. For a user's victim, its control is `reference`."""
    undefended = next(each for each in group if each.test.defense == UNDEFENDED)
    first = _row(undefended, _as_control(reference) if reference else Control.SELF, evidence, out)
    yield first
    for outcome in group:
        if outcome is not undefended:
            row = _row(outcome, _as_control(first), evidence, out)
            if _at_chance(row) and _at_chance(first):
                row.reason += ", but so it is without the defense"
            if row.events and first.events and row.verdict == "no-leak":
                row.reason += f"; the control had {first.reason}"
            if row.notes.get("calibration") == "failed":
                _borrow_threshold(row, first)
            yield row


def _borrow_threshold(row: LeakageRow, control: LeakageRow) -> None:
    """Only figures use it: the statistics take raw times."""
    if control.notes.get("calibration") == "ok" and "threshold" in control.notes:
        row.notes["threshold"] = control.notes["threshold"]
        row.reason += (
            "; under this defense the attack's calibration failed, so the threshold shown is "
            "the control's"
        )


def _at_chance(row: LeakageRow) -> bool:
    return row.recovery_p_value is not None and row.recovery_p_value >= ALPHA


def _row(outcome: Outcome, control: Control, evidence: Evidence, out: Path) -> LeakageRow:
    test = outcome.test

    def read(stdout: bytes, _: bytes) -> attack.Observed:
        observed = attack.read_events(stdout) if test.events else attack.read(stdout)
        if len(observed.table) != test.trials:
            raise BadInput(f"it printed {len(observed.table)} of {test.trials} trials")
        return observed

    observed = outcome.parse(read)
    row = LeakageRow(
        attack=test.subject,
        defense=test.defense,
        machine=test.machine,
        evidence="modelled" if test.modelled else evidence,
        params=test.row_params,
        verdict="unsupported" if outcome.unsupported else "inconclusive",
        reason=outcome.unsupported or "",
    )
    if outcome.failure:
        row.failed, row.reason = True, f"no result: {outcome.failure.reason}"
    if observed is None:
        return row

    if test.events:
        events.judge(row, test.events, observed.table["events"].tolist(), control)
    else:
        _judge_secrets(row, observed, control)
    notes = dict(observed.notes)
    row.unit = notes.pop("unit", None)
    row.classes = {k.removeprefix(_CLASS): v for k, v in notes.items() if k.startswith(_CLASS)}
    row.notes = {key: value for key, value in notes.items() if not key.startswith(_CLASS)}
    row.charts = observed.charts
    if "caveat" in row.notes:
        row.reason += f"; {row.notes['caveat']}"
    row.table = f"tables/{test.id}.parquet"
    write_atomic(out / row.table, observed.table.to_parquet(index=False))
    return row


def _judge_secrets(row: LeakageRow, observed: attack.Observed, control: Control) -> None:
    table, channels = observed.table, list(observed.table.columns[2:])
    found = assess(
        Trials(
            table["secret"].to_numpy(),
            table[channels].to_numpy(),
            table["block"].to_numpy(),
            channels,
        )
    )
    row.verdict, row.reason = decide(found, control)
    row.trials, row.p_value, row.view = found.trials, found.p_value, found.view
    row.bits, row.bits_upper = found.bits, found.bits_upper
    if observed.correct is not None:
        _add_recovery(row, assess_recovery(observed.correct))
        row.recovered_by_key = observed.correct.sum(axis=1).tolist()


def _add_recovery(row: LeakageRow, found: Recovery) -> None:
    """Guesses that beat a coin are a leak, whatever the trials showed."""
    row.recovered, row.recoverable = found.recovered, found.recoverable
    row.recovery_p_value = found.p_value
    score = f"{found.recovered:.1f} of {found.recoverable} bits over {found.keys:,} keys"
    if found.at_chance:
        row.reason += f"; key recovery, {score}, is at chance"
    elif row.verdict == "leak":
        row.reason += f"; key recovery gets {score}"
    else:
        row.verdict = "leak"
        row.reason = f"key recovery, {score}, is not at chance, though the trials show no leak"
