# SPDX-License-Identifier: MIT
"""Leakage rows: each attack's trials, judged beside its undefended control."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from leakbench.analysis import events, sites
from leakbench.analysis.outcomes import Outcome
from leakbench.errors import BadInput
from leakbench.formats import attack, traces
from leakbench.results.plan import Test
from leakbench.results.summary import UNDEFENDED, Evidence, LeakageRow
from leakbench.stats.family import holm
from leakbench.stats.leakage import assess_replicates
from leakbench.stats.recovery import Recovery, assess_recovery
from leakbench.stats.size import ALPHA
from leakbench.stats.trials import Trials
from leakbench.stats.verdict import Control, decide
from leakbench.storage import write_atomic

_CLASS = "class."
# The notes in which an attacker says whether it could make the cache misses that it needs.
_TOOLS = {"calibration": "calibration", "far_reset": "eviction from the LLC"}
_FAULT = "victim_fault"
_FAULTS = {
    "unused": "the victim returns the same for every secret, so it may ignore its secret; return "
    "something that is computed from it",
    "random": "the victim does not repeat itself on the same secret, so it draws its own "
    "randomness or keeps state; take keys and nonces from the secret, or fix them",
}


def _as_control(row: LeakageRow | None) -> Control:
    if row is None:
        return Control.SELF
    if not row.trials:
        return Control.MISSING
    return Control.LEAKED if row.verdict == "leak" else Control.NOT_LEAKED


def rows(
    group: Sequence[Outcome], evidence: Evidence, out: Path, reference: LeakageRow | None = None
) -> Iterator[LeakageRow]:
    """The undefended row first. For a user's victim, its control is `reference`."""
    sides: dict[tuple[str, str], list[Outcome]] = {}
    for outcome in group:
        sides.setdefault((outcome.test.defense, outcome.test.variant), []).append(outcome)
    first = _row(sides.pop((UNDEFENDED, "")), reference, evidence, out)
    tools = _tools(first, "failed")
    # A defense is meant to defeat the scan. Without one, the trials may have watched the wrong set.
    tools += ["scan"] * (first.notes.get("scan") == "failed")
    if first.verdict == "no-leak" and tools:
        first.verdict = "inconclusive"
        first.reason += f"; but the attack's {tools[0]} failed, so it could not have seen a leak"
    yield first
    for replicates in sides.values():
        row = _row(replicates, first, evidence, out)
        if _at_chance(row) and _at_chance(first):
            row.reason += ", but so it is without the defense"
        if row.events and first.events and row.verdict == "no-leak":
            row.reason += f"; the control had {first.reason}"
        if lost := [tool for tool in _tools(row, "failed") if tool in _tools(first, "ok")]:
            _disarm(row, first, lost[0])
        elif _misses_like_a_hit(row, first):
            _disarm(row, first, _TOOLS["far_reset"])
        yield row


def doubt_lucky_leaks(every: Sequence[LeakageRow]) -> None:
    """Each row that does not leak is one more chance of a false alarm in the run."""
    tested = [row for row in every if row.p_value is not None]
    for row, p_value in zip(tested, holm([row.leak_p_value for row in tested]), strict=True):
        if row.verdict == "leak" and p_value >= ALPHA:
            row.verdict = "inconclusive"
            row.reason += (
                f"; but luck can do as much in a run of {len(tested):,} tests, and more --trials "
                "or another --seed would settle it"
            )


def _tools(row: LeakageRow, state: str) -> list[str]:
    return [tool for note, tool in _TOOLS.items() if row.notes.get(note) == state]


def _misses_like_a_hit(row: LeakageRow, control: LeakageRow) -> bool:
    """The attack's reset then empties only a nearer cache, where any other access can do so too."""
    miss, threshold = row.notes.get("miss", ""), control.notes.get("threshold", "")
    return miss.isdecimal() and threshold.isdecimal() and int(miss) < int(threshold)


def _disarm(row: LeakageRow, control: LeakageRow, tool: str) -> None:
    row.reason += f"; under this defense the attack's {tool} failed"
    if tool == "calibration" and "threshold" in control.notes:
        # Only figures use it: the statistics take raw times.
        row.notes["threshold"] = control.notes["threshold"]
        row.reason += ", so the threshold shown is the control's"
    if row.verdict != "leak":
        row.disarmed = True
        row.reason += (
            ". The defense only took away the attack's tool, its way to make a cache miss, and "
            "the channel may still be open to another"
        )


def _at_chance(row: LeakageRow) -> bool:
    return row.recovery_p_value is not None and row.recovery_p_value >= ALPHA


def _row(
    replicates: Sequence[Outcome], beside: LeakageRow | None, evidence: Evidence, out: Path
) -> LeakageRow:
    test = replicates[0].test
    row = LeakageRow(
        attack=test.subject,
        defense=test.defense,
        machine=test.machine,
        evidence="modelled" if test.modelled else evidence,
        params=test.row_params,
        verdict="inconclusive",
        reason="",
        claimed=test.claimed,
    )
    parsed = [each.parse(lambda stdout, _: _read(test, stdout)) for each in replicates]
    if unsupported := next(filter(None, (each.unsupported for each in replicates)), None):
        row.verdict, row.reason = "unsupported", unsupported
    elif failure := next(filter(None, (each.failure for each in replicates)), None):
        row.failed, row.reason = True, f"no result: {failure.reason}"
    elif isinstance(parsed[0], traces.Traces):
        sites.judge(row, parsed[0], _as_control(beside))
    else:
        _judge(
            row, test, [each for each in parsed if isinstance(each, attack.Observed)], beside, out
        )

    # A victim that leaks undefended has shown that it uses its secret, whatever it returns.
    proven = test.defense != UNDEFENDED and _as_control(beside) is Control.LEAKED
    doubtful = test.traces or (test.victim and not proven)
    if (fault := row.notes.pop(_FAULT, "")) in _FAULTS and doubtful and row.verdict != "leak":
        row.verdict, row.reason = "inconclusive", _FAULTS[fault]
    return row


def _read(test: Test, stdout: bytes) -> attack.Observed | traces.Traces:
    if test.traces:
        return traces.read(stdout)
    observed = attack.read_events(stdout) if test.events else attack.read(stdout)
    if len(observed.table) != test.trials:
        raise BadInput(f"it printed {len(observed.table)} of {test.trials} trials")
    return observed


def _judge(
    row: LeakageRow,
    test: Test,
    replicates: Sequence[attack.Observed],
    beside: LeakageRow | None,
    out: Path,
) -> None:
    table = replicates[0].table
    if replicates[1:]:
        # Numbered on from one replicate to the next.
        first = table.columns[0]
        step = max(int(each.table[first].max()) for each in replicates) + 1
        parts = (each.table for each in replicates)
        table = pd.concat(
            part.assign(**{first: part[first] + n * step}) for n, part in enumerate(parts)
        )
    if test.events:
        events.judge(row, test.events, table["events"].tolist(), _as_control(beside), beside)
    else:
        _judge_secrets(row, test, replicates, beside)

    notes: dict[str, str] = {}
    for each in reversed(replicates):
        notes |= each.notes
    # The attack is not disarmed if its calibration worked in any process.
    notes |= {note: "ok" for note in _TOOLS for each in replicates if each.notes.get(note) == "ok"}
    row.unit = notes.pop("unit", None)
    row.classes = {k.removeprefix(_CLASS): v for k, v in notes.items() if k.startswith(_CLASS)}
    row.notes = {key: value for key, value in notes.items() if not key.startswith(_CLASS)}
    row.charts = replicates[0].charts
    if "caveat" in row.notes:
        row.reason += f"; {row.notes['caveat']}"
    row.table = f"tables/{test.id}.parquet"
    write_atomic(out / row.table, table.to_parquet(index=False))


def _trials(table: pd.DataFrame) -> Trials:
    channels = list(table.columns[2:])
    secret, block = table["secret"].to_numpy(), table["block"].to_numpy()
    return Trials(secret, table[channels].to_numpy(), block, channels)


def _judge_secrets(
    row: LeakageRow, test: Test, replicates: Sequence[attack.Observed], beside: LeakageRow | None
) -> None:
    found = assess_replicates([_trials(each.table) for each in replicates])
    timer_works = all(each.notes.get("calibration") == "ok" for each in replicates)
    # Constant observations are valid from an observer that counts, or a model without noise.
    if test.modelled or (row.evidence == "modelled" and timer_works):
        found = replace(found, constant=False)
    theirs = beside.bits_by_replicate if beside else []
    row.verdict, row.reason = decide(found, _as_control(beside), theirs)
    row.trials, row.p_value, row.view = found.trials, found.p_value, found.view
    row.bits, row.bits_upper = found.bits, found.bits_upper
    row.bits_by_replicate = list(found.bits_by_replicate)
    if guesses := [each.correct for each in replicates if each.correct is not None]:
        correct = np.concatenate(guesses)
        _add_recovery(row, assess_recovery(correct))
        row.recovered_by_key = correct.sum(axis=1).tolist()


def _add_recovery(row: LeakageRow, found: Recovery) -> None:
    """Guesses that beat a coin rule out `no-leak`, whatever the trials showed."""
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
        # The trials showed no leak, so the recovery needs a stricter level to overrule them.
        if found.p_value >= ALPHA**2:
            row.verdict = "inconclusive"
            row.reason += "; luck can do as much, and another --seed would settle it"
