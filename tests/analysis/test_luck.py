# SPDX-License-Identifier: MIT
"""A faint leak among many rows that do not leak may be luck."""

import pytest

from leakbench.analysis.leakage import doubt_lucky_leaks
from leakbench.results.summary import LeakageRow


def row(verdict, p_value, **more):
    names = {"attack": "a", "defense": "d", "machine": "m", "evidence": "modelled", "reason": ""}
    return LeakageRow(**names, verdict=verdict, p_value=p_value, **more)


@pytest.mark.parametrize(
    ("found", "quiet", "verdict"),
    [
        ({"p_value": 0.0009}, 0, "leak"),
        ({"p_value": 0.0001}, 8, "leak"),
        ({"p_value": 0.0001}, 270, "inconclusive"),
        ({"p_value": 1e-7}, 270, "leak"),
        ({"p_value": 0.0001, "recovery_p_value": 1e-30}, 270, "leak"),
        ({"p_value": None}, 270, "leak"),
    ],
)
def test_only_rows_that_could_be_false_alarms_raise_the_bar(found, quiet, verdict):
    faint = row("leak", **found)
    others = [row("leak", 0.0) for _ in range(900)] + [row("no-leak", 0.5) for _ in range(quiet)]
    before = [other.verdict for other in others]
    doubt_lucky_leaks([faint, *others])
    assert (faint.verdict, "luck" in faint.reason) == (verdict, verdict == "inconclusive")
    assert [other.verdict for other in others] == before
