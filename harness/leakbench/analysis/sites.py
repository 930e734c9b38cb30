# SPDX-License-Identifier: MIT
"""The verdict on a victim's traces, and the places where they differ."""

from collections.abc import Sequence

import pandas as pd

from leakbench.formats.traces import GRAINS, NOISY, Differing, Traces
from leakbench.results.summary import LeakageRow, LeakSite
from leakbench.stats import exact
from leakbench.stats.size import BITS_BOUND
from leakbench.stats.verdict import Control, uncontrolled

_UNSEEN = "code that is chosen only on a CPU with newer instructions, such as AVX, did not run"


def judge(row: LeakageRow, traces: Traces, control: Control) -> None:
    table = traces.table
    leaking = [each for each in traces.sites if each.grain != NOISY]
    row.trials, row.notes = len(table), dict(traces.notes)
    row.sites = _by_line(leaking, table)
    secrets = f"{len(table):,} secrets"
    if row.sites:
        bits = {grain: exact.bits(table["secret"], table[[grain]]) for grain in GRAINS}
        row.notes |= {f"bits at {grain} grain": f"{each:.3g}" for grain, each in bits.items()}
        row.verdict, row.view = "leak", "the trace at byte grain"
        row.bits = row.bits_upper = bits["byte"]
        seen = ", ".join(f"{each:.3g} at {grain} grain" for grain, each in bits.items())
        first, count = row.sites[0], len(row.sites)
        row.reason = (
            f"{count:,} {'site differs' if count == 1 else 'sites differ'} between {secrets}, "
            f"most the {first.kind} in {first.where}; bits per call: {seen}"
        )
        return
    fresh = len(table) - 1 if traces.notes.get("secret_bytes", "0") != "0" else 0
    row.bits, row.bits_upper = 0.0, exact.bits_upper(fresh) if fresh else 0.0
    row.verdict, row.reason = "inconclusive", f"the traces of {secrets} are the same"
    if traces.sites:
        place = traces.sites[0].places[0]
        row.reason = f"the traces differ in {place.function} even with the same secret"
        row.bits = row.bits_upper = None
    elif doubt := uncontrolled(control):
        row.reason += f", but {doubt}"
    elif row.bits_upper >= BITS_BOUND:
        row.reason += f", but they are too few; {exact.secrets_needed():,} trials would settle it"
    else:
        tried = "" if fresh else "; only the two classes were tried, and victim_use() tries more"
        row.verdict = "no-leak"
        row.reason = f"none detected by this attack: {row.reason}{tried}; {_UNSEEN}"


def _by_line(sites: Sequence[Differing], table: pd.DataFrame) -> list[LeakSite]:
    lines: dict[tuple[object, ...], list[Differing]] = {}
    for site in sites:
        place = site.places[0]
        where = (place.file, place.line) if place.file else (place.symbol,)
        lines.setdefault((site.kind, place.function, *where), []).append(site)
    found = [_site(alike, table) for alike in lines.values()]
    return sorted(found, key=lambda s: (-round(s.bits, 6), -GRAINS.index(s.grain), s.where))


def _site(alike: Sequence[Differing], table: pd.DataFrame) -> LeakSite:
    first = max(alike, key=lambda site: GRAINS.index(site.grain))
    place, *callers = first.places
    caller = None if place.source else next((each for each in callers if each.source), None)
    return LeakSite.model_validate(
        place.model_dump()
        | {"kind": first.kind, "grain": first.grain, "instructions": len(alike), "caller": caller}
        | {"bits": exact.bits(table["secret"], table[[site.column for site in alike]])}
    )
