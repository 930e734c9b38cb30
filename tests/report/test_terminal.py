# SPDX-License-Identifier: MIT
"""The result table in a terminal of 80 columns."""

import io
import subprocess
import sys

from rich.console import Console

from leakbench.report import terminal, wording
from leakbench.results.summary import GEOMEAN, Summary


def shown(summary):
    output = io.StringIO()
    terminal.show(summary, Console(file=output, width=80))
    return [" ".join(line.split()) for line in output.getvalue().splitlines()]


def test_verdicts_costs_and_failures_come_under_their_evidence_label(summary):
    expected = [
        "desk (measured, virtual host)",
        "stride, none: why stride is inconclusive under none",
        "model (modelled)",
        "stride shield no-leak < 0.00312 4,000",
        "wide ways=4 shield no result",
        f"micro shield geometric mean 1.250{wording.TIMES} [1.212, 1.288]",
        "server, shield: its requests failed",
        "FAILED wide/shield on model: timed out",
        "log: logs/wide.log",
    ]
    assert [line for line in shown(summary) if line in expected] == expected


def test_a_modelled_row_of_a_real_machine_is_not_called_measured(summary):
    row = summary.leakage[0].model_copy(update={"evidence": "modelled"})
    assert shown(Summary(leakage=[row], provenance=summary.provenance))[0] == "desk (modelled)"


def test_metrics_are_listed_only_without_a_geometric_mean(summary):
    assert not any("fork+exit" in line for line in shown(summary))
    summary.overhead = [row for row in summary.overhead if row.metric != GEOMEAN]
    assert any("fork+exit" in line for line in shown(summary))


def test_a_row_with_names_of_usual_length_takes_one_line(summary):
    names = {"attack": "a" * 14, "defense": "d" * 12, "params": {"scope": "s" * 13}}
    row = summary.leakage[1].model_copy(update=names)
    line = f"{'a' * 14} {'s' * 13} {'d' * 12} inconclusive < 0.004 4,000"
    assert line in shown(Summary(leakage=[row]))


def test_names_are_neither_markup_nor_broken(summary):
    row = summary.leakage[0].model_copy(update={"attack": "Z" * 90, "defense": "[/red]"})
    assert shown(Summary(leakage=[row]))[3:5] == ["Z" * 90, "[/red] leak 0.973 4,000"]


def test_no_text_of_a_result_can_send_a_command_to_the_terminal(summary):
    text = summary.model_dump_json()
    for word in ("shield", "desk", "micro", "timed out", "logs/", "why ", "A paper"):
        text = text.replace(word, r"\u001b]0;x\u0007\u009b" + word)
    hostile, output = Summary.model_validate_json(text), io.StringIO()
    for show in (terminal.show, terminal.show_claims):
        show(hostile, Console(file=output, width=80))
    assert r"\x1b]0;x\x07\x9bshield" in output.getvalue()
    assert all(line.isprintable() for line in output.getvalue().split("\n"))


def test_a_bound_is_never_rounded_down():
    assert [wording.upper_bound(value) for value in (0.0031201, 0.007, 0)] == [
        "0.00313",
        "0.007",
        "0",
    ]


def test_an_empty_summary_says_so():
    assert shown(Summary())[0].startswith("No results")


def test_it_loads_no_heavy_library():
    code = "import sys, leakbench.report.terminal; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "pandas", "numpy"} & set(loaded)


def test_a_leak_that_luck_can_give_asks_for_another_seed(summary):
    faint = {"defense": "shield", "verdict": "leak", "claimed": True, "p_value": 0.000125}
    row = summary.leakage[0].model_copy(update=faint)
    said = " ".join(shown(Summary(leakage=[row], provenance=summary.provenance)))
    assert "(p = 0.000125): confirm it with another --seed." in said
