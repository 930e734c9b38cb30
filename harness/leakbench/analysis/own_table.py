# SPDX-License-Identifier: MIT
"""The statistics on a user's own table, for the commands and the API alike."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from leakbench.errors import BadInput, printable, suggest
from leakbench.formats.table import RunTable
from leakbench.formats.table_file import quote
from leakbench.formats.units import unit_of
from leakbench.results.summary import GEOMEAN, Verdict
from leakbench.stats.leakage import assess, assess_separately
from leakbench.stats.overhead import Sample, cost, mean_cost, noted
from leakbench.stats.trials import Trials
from leakbench.stats.verdict import Control, decide

_FIGURES = ("runs", "ratio", "ci_low", "ci_high", "reason")
_RENAME = "if one benchmark has two names, give it one, as `import --workload NAME` does"
_PARAMS = re.compile(r"( \w+=\S*)+$")  # in a workload's name, they mark a point of a curve


@dataclass(frozen=True)
class Leakage:
    """Whether a table's observations depend on its secret, and by how much."""

    verdict: Verdict
    reason: str
    trials: int
    classes: int
    p_value: float  # corrected over all views
    bits: float  # mutual information per trial in the worst view
    bits_upper: float  # its one-sided 95% bound
    view: str


def judge(parts: list[Trials], caveat: str | None = None) -> Leakage:
    found = assess(parts[0]) if len(parts) == 1 else assess_separately(parts)
    verdict, reason = decide(found, Control.BARE)
    if len(parts) > 1:
        reason += "; the channels do not share their trials, so each was tested alone"
    return Leakage(
        verdict=verdict,
        reason=f"{reason}; {caveat}" if caveat else reason,
        trials=found.trials,
        classes=found.classes,
        p_value=found.p_value,
        bits=found.bits,
        bits_upper=found.bits_upper,
        view=found.view,
    )


def costs(
    table: RunTable, baseline: str, *, higher_is_better: bool, origin: str, paired: bool = False
) -> list[dict[str, Any]]:
    """Every other config against `baseline`. `origin` names the table in messages."""
    configs = list(dict.fromkeys(config for by_config in table.values() for config in by_config))
    baseline = _find_baseline(origin, baseline, configs)
    rates = directions(table, higher_is_better, origin)
    rows = []
    for defense in (config for config in configs if config != baseline):
        every = {
            name: Sample(
                _PARAMS.sub("", name or ""),
                sides.get(baseline, {}),
                sides.get(defense, {}),
                rates[name],
            )
            for name, sides in table.items()
            if baseline in sides or defense in sides
        }
        _refuse_strangers(origin, every, baseline, defense, paired)
        found = [(name, cost(sample, paired=paired)) for name, sample in every.items()]
        if len(found) > 1:
            mean = mean_cost([*every.values()], paired=paired)
            found.append((GEOMEAN, mean if mean.ratio else noted(mean, _RENAME)))
        if slip := _lookalike(baseline, configs) or _lookalike(defense, configs):
            found = [(name, noted(ratio, slip)) for name, ratio in found]
        rows += [
            ({"workload": name} if name else {})
            | {"defense": defense, "baseline": baseline}
            | {figure: getattr(ratio, figure) for figure in _FIGURES}
            for name, ratio in found
        ]
    return rows


def directions(table: RunTable, higher_is_better: bool, origin: str) -> dict[str | None, bool]:
    """Whether each workload is a rate. Its unit knows best."""
    found = {}
    for name in table:
        unit = getattr(table, "units", {}).get(name, "")
        better = unit_of(unit).higher_is_better
        if higher_is_better and better is False:
            raise BadInput(
                f"{origin}: in the unit {quote(unit)}, lower is better; leave out "
                "--higher-is-better, since a rate is known by its unit"
            )
        found[name] = better or higher_is_better
    return found


def _refuse_strangers(
    origin: str, every: dict[str | None, Sample], baseline: str, defense: str, paired: bool
) -> None:
    shared = [sample for sample in every.values() if sample.baseline and sample.defense]
    if paired and shared and all(s.baseline.keys().isdisjoint(s.defense) for s in shared):
        raise BadInput(
            f"{origin}: {quote(baseline)} and {quote(defense)} have no `run` in common, so there "
            "are no pairs; give the two runs of a pair one name, or leave out --paired"
        )


def _lookalike(name: str, configs: list[str]) -> str | None:
    """A typo would make a new config, and take runs from the intended one."""

    def plain(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold().rstrip(".")

    for other in configs:
        if other != name and plain(other) == plain(name):
            return f"{quote(name)} and {quote(other)} count as two configs; is one mistyped?"
    return None


def _find_baseline(origin: str, name: str, configs: list[str]) -> str:
    matches = [name] if name in configs else [c for c in configs if c.lower() == name.lower()]
    if len(matches) != 1:
        fix = printable(suggest(name, configs[:20]))
        raise BadInput(f"{origin}: no config is named {name!r}; {fix}")
    if len(configs) == 1:
        raise BadInput(f"{origin}: {name!r} is the only config; add the runs to compare with it")
    return matches[0]
