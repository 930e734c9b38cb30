# SPDX-License-Identifier: MIT
"""How names and numbers are written, so that the page, its figures and the terminal agree."""

import hashlib
import math
import re
from collections.abc import Iterable

from leakbench.report.groups import grouped
from leakbench.results.stored import Params
from leakbench.results.summary import (
    GEOMEAN,
    UNDEFENDED,
    VARIANT,
    ClaimRow,
    FindingRow,
    LeakageRow,
    OverheadRow,
    Provenance,
    Summary,
    TwinError,
)
from leakbench.stats.size import ALPHA

FIDELITY = "docs/twin.md"
LEAST_P = 1e-300
ABSENT = "\N{EN DASH}"
TIMES = "\N{MULTIPLICATION SIGN}"
SIGNS = {
    "leak": "\N{BLACK UP-POINTING TRIANGLE}",
    "disarmed": "\N{CIRCLE WITH LEFT HALF BLACK}",
    "partial": "\N{CIRCLE WITH RIGHT HALF BLACK}",
    "no-leak": "\N{WHITE CIRCLE}",
    "inconclusive": "?",
    "unsupported": ABSENT,
    "no result": TIMES,
}


def anchor(*names: str) -> str:
    """An id or file name that stays the same from run to run. The hash parts like spellings."""
    words = re.sub(r"[^a-z0-9]+", "-", " ".join(names).lower())[:160].strip("-")
    return f"{words}-{hashlib.sha256(repr(names).encode()).hexdigest()[:6]}"


def number(value: float | None) -> str:
    """Three significant digits, with an exponent only where zeros would have to be counted."""
    if value is None or math.isnan(value):
        return ABSENT
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e12 else f"{value:.3g}"


def quantity(value: float | None, unit: str | None) -> str:
    return f"{number(value)} {unit}" if unit and value is not None else number(value)


def p_value(value: float | None) -> str:
    # A strong leak underflows to zero, which no test can show.
    return f"< {LEAST_P:g}" if value is not None and value <= LEAST_P else number(value)


def upper_bound(value: float) -> str:
    """Rounded up, so that it stays a bound."""
    if not 0 < value < math.inf:
        return number(value)
    step = 10.0 ** (math.floor(math.log10(value)) - 2)
    return number(math.ceil(value / step - 1e-9) * step)


def listed(params: Params) -> str:
    return ", ".join(f"{key}={value}" for key, value in sorted(params.items()))


def with_params(name: str, params: Params) -> str:
    return f"{name} ({listed(params)})" if params else name


def series(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def test(row: LeakageRow) -> str:
    """Short: a param whose value is a word needs no name."""
    params = sorted(row.params.items())
    words = (
        f"{value}" if f"{value}"[:1].isalpha() and name != "kernel" else f"{name}={value}"
        for name, value in params
    )
    return " ".join([row.attack, *words])


def with_variants_named(summary: Summary) -> Summary:
    """A copy in which each variant is a defense of its own, to stand beside the same control."""
    named = summary.model_copy(deep=True)
    rows: list[LeakageRow | OverheadRow | FindingRow] = [*named.leakage, *named.overhead]
    for row in [*rows, *named.findings]:
        if variant := row.params.pop(VARIANT, None):
            row.defense += f":{variant}"
    return named


def defense(name: str) -> str:
    return "undefended" if name == UNDEFENDED else name


def stack(name: str) -> str:
    """With room to break. A row does not say which defense of a stack its variant belongs to."""
    plain, _, variant = name.partition(":")
    if "+" not in plain:
        return defense(name)
    return plain.replace("+", " + ") + (f" ({variant})" if variant else "")


def metric_name(row: OverheadRow) -> str:
    return "geometric mean" if row.metric == GEOMEAN else row.metric


def metric(row: OverheadRow) -> str:
    return with_params(metric_name(row), row.params)


def workload(row: OverheadRow) -> str:
    named = row.workload if row.metric == GEOMEAN else f"{row.workload} {row.metric}"
    return with_params(named, row.params)


def work(row: OverheadRow) -> str:
    """Its workload, less the params that only set up the kernel of both sides."""
    params = {key: value for key, value in row.params.items() if key not in ("boot", "kernel")}
    return workload(row.model_copy(update={"params": params}))


def evidence(label: str, machine: str, provenance: Provenance) -> str:
    info = provenance.machines.get(machine)
    return f"{label}, virtual host" if label == "measured" and info and info.virtual else label


def _is_modelled_cost(row: OverheadRow | ClaimRow) -> bool:
    figure = row.ratio if isinstance(row, OverheadRow) else row.direction and row.ours
    return row.evidence == "modelled" and figure is not None


def error(row: OverheadRow | ClaimRow, provenance: Provenance) -> str:
    """The few words that stand beside a modelled cost. Empty for any other row."""
    return _brief_error(row.machine, provenance) if _is_modelled_cost(row) else ""


def _is_rtl(machine: str, provenance: Provenance) -> bool:
    return machine in provenance.machines and provenance.machines[machine].platform == "rtl"


def _brief_error(machine: str, provenance: Provenance) -> str:
    if _is_rtl(machine, provenance):
        return "RTL, with an assumed memory"
    if not (found := provenance.twin_error(machine)):
        return "error not measured"
    against = f"against {found.silicon}" if found.twin else "on one CPU"
    said = f"median error {against}: time {found.median_time_error:.0%}"
    if found.median_excess_error is not None:
        said += f", overhead {found.median_excess_error:.0%}"
    return said


def brief_errors(rows: Iterable[OverheadRow], provenance: Provenance) -> str:
    """The same for costs of several machines, which are named if they differ."""
    machines = sorted({row.machine for row in rows if _is_modelled_cost(row)})
    groups = grouped(machines, lambda name: _brief_error(name, provenance))
    if len(groups) == 1:
        return next(iter(groups))
    return "; ".join(f"{', '.join(names)}: {said}" for said, names in groups.items())


def error_notes(
    rows: Iterable[OverheadRow | ClaimRow], provenance: Provenance, *, advice: bool = True
) -> list[str]:
    """In full, what is known of the error of the modelled costs among `rows`."""
    machines = sorted({row.machine for row in rows if _is_modelled_cost(row)})
    exact = [name for name in machines if _is_rtl(name, provenance)]
    twins = [name for name in machines if name not in exact]
    groups = grouped(twins, lambda name: repr(provenance.twin_error(name)))
    notes = [f"On {name}, cycles are the core's own, and its memory is assumed." for name in exact]
    return notes + [
        _error_note(", ".join(names), provenance.twin_error(names[0]))
        + f" See {FIDELITY}." * advice
        for names in groups.values()
    ]


def _error_note(machines: str, found: TwinError | None) -> str:
    if not found:
        return f"The twin's error is not measured for {machines}."
    against = f"on one CPU, {found.silicon}, and not for {machines}"
    if found.twin:
        against = f"for {machines} against {found.silicon}"
    said = (
        f"The twin's error was measured {against}. "
        f"Run time is off by a median of {found.median_time_error:.0%} over {found.programs} "
        f"programs, and by {found.worst_time_factor:.2f}{TIMES} at worst."
    )
    if found.median_excess_error is not None:
        said += (
            f" Overhead, a cost's excess over 1, is off by a median of "
            f"{found.median_excess_error:.0%} of itself over {found.costs} costs."
        )
    return said


def verdict(row: LeakageRow) -> str:
    return "no result" if row.failed else row.verdict


def recovered(row: LeakageRow) -> str:
    if row.recovered is None or row.recoverable is None:
        return ""
    return f"{number(row.recovered)} of {row.recoverable} bits"


def leaked(row: LeakageRow, unit: str = " bits/trial") -> str:
    """The one figure that goes with a verdict: the estimate for a leak, otherwise the bound."""
    if row.events:
        return f"{row.events.name}: {row.events.count:,}"
    # Guessing gets half of a key right, which would read as half of it leaking.
    if recovered(row) and (row.recovery_p_value or 0) < ALPHA:
        return recovered(row)
    if row.verdict == "leak" and row.bits is not None:
        return f"{number(row.bits)}{unit}"
    if row.bits_upper == 0:
        return f"0{unit}"
    if row.bits_upper is not None:
        return f"< {upper_bound(row.bits_upper)}{unit}"
    return ""


def not_stopped(row: LeakageRow) -> str:
    said = f"{row.defense} does not stop {with_params(row.attack, row.params)}: it still leaks."
    if row.claimed is not None:
        said += f" That is {'inside' if row.claimed else 'outside'} its threat model."
    return said + doubt(row)


def doubt(leak: LeakageRow) -> str:
    """A sentence to append to a leak that may be a false alarm."""
    if leak.leak_p_value < ALPHA**2:
        return ""
    odds = f"p = {p_value(leak.leak_p_value)}"
    return f" Luck can give as much ({odds}): confirm it with another --seed."


def finding(row: FindingRow) -> str:
    if isinstance(row.value, bool):
        return "yes" if row.value else "no"
    if isinstance(row.value, float):
        return quantity(row.value, row.unit)
    # Whole numbers are sizes and counts, which must not be rounded.
    return ABSENT if row.value is None else f"{row.value} {row.unit}".strip()


def ratio(value: float | None) -> str:
    return ABSENT if value is None else _ratio_digits(value) + TIMES


def overhead(row: OverheadRow) -> str:
    """As a percentage, or from twice the baseline on as a factor."""
    if row.ratio is None:
        return ABSENT
    return f"{row.ratio - 1:+.1%}" if row.ratio < 2 else number(row.ratio) + TIMES


def overhead_interval(row: OverheadRow) -> str:
    if row.ratio is None or row.ci_low is None or row.ci_high is None:
        return ""
    if row.ratio < 2:
        return f"[{100 * (row.ci_low - 1):.1f}, {100 * (row.ci_high - 1):.1f}]"
    return f"[{number(row.ci_low)}, {number(row.ci_high)}]"


def span(ratios: list[float]) -> str:
    ends = (f"{end:.2f}" if end < 10 else number(end) for end in (min(ratios), max(ratios)))
    return ABSENT.join(dict.fromkeys(ends)) + TIMES


def interval(row: OverheadRow) -> str:
    if row.ci_low is None or row.ci_high is None:
        return ""
    return f"[{_ratio_digits(row.ci_low)}, {_ratio_digits(row.ci_high)}]"


def _ratio_digits(value: float) -> str:
    # Costs of a fraction of a percent matter, so ratios near 1 keep a fourth digit.
    return f"{value:.3f}" if 0.1 <= value < 10 else number(value)
