# SPDX-License-Identifier: MIT
import pytest
from scipy import stats

from leakbench.errors import BadInput
from leakbench.results.summary import GEOMEAN, Failure, FindingRow, LeakSite, Summary
from leakbench.tools.compare.gate import compare
from leakbench.tools.compare.significance import growth_p_value, holm


def leaks(old, new):
    return compare(Summary(leakage=old), Summary(leakage=new))


def costs(old, new):
    return compare(Summary(overhead=old), Summary(overhead=new))


def worst(comparison):
    return comparison.exit_status, comparison.rows[0].status


PASS, WARN, FAIL, UNDECIDED = (0, "unchanged"), (0, "warning"), (1, "regression"), (3, "undecided")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("no-leak", "no-leak", PASS),
        ("leak", "leak", PASS),
        ("unsupported", "unsupported", PASS),
        ("no-leak", "leak", FAIL),
        ("no-leak", "unsupported", FAIL),
        ("no-leak", "inconclusive", WARN),
        ("inconclusive", "leak", WARN),
        ("leak", "no-leak", WARN),
    ],
)
def test_verdicts_beside_a_control_that_leaks(rows, old, new, expected):
    control = rows.leakage("leak", "none")
    assert worst(leaks([control, rows.leakage(old)], [control, rows.leakage(new)])) == expected


def test_a_lost_control_is_undecided_and_a_regression_outranks_it(rows):
    old = [rows.leakage("leak", "none"), rows.leakage("no-leak")]
    new = [rows.leakage("inconclusive", "none"), rows.leakage("inconclusive")]
    assert [row.status for row in leaks(old, new).rows] == ["undecided"] * 2
    assert worst(leaks([*old, rows.leakage("no-leak", attack="sms")], new)) == FAIL


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("leak", "no-leak", WARN), ("no-leak", "leak", FAIL), ("leak", "inconclusive", WARN)],
)
def test_a_users_undefended_victim_is_no_control(rows, old, new, expected):
    control = rows.leakage("leak", "none")
    sides = ([control, rows.leakage(v, "none", params={"victim": "mine"})] for v in (old, new))
    assert worst(leaks(*sides)) == expected


def test_a_marginal_leak_fails_alone_but_not_among_many_rows(rows):
    quiet = [rows.leakage("no-leak", attack=str(n)) for n in range(9)]
    old, new = rows.leakage("no-leak"), rows.leakage("leak", p_value=0.0005)
    assert worst(leaks([old], [new])) == FAIL
    assert worst(leaks([old, *quiet], [new, *quiet])) == WARN


def test_key_recovery_alone_is_a_leak(rows):
    new = rows.leakage("leak", p_value=0.7, recovery_p_value=1e-9)
    assert worst(leaks([rows.leakage("no-leak")], [new])) == FAIL


def test_rows_that_come_and_go(rows):
    one, two = rows.cost(), rows.cost(metric="other")
    assert worst(costs([one, two], [one])) == FAIL
    assert worst(costs([one], [one, two])) == WARN


def test_rows_that_a_failed_run_took_along_are_undecided(rows):
    blank = rows.cost(metric=GEOMEAN, ratio=None, reason="no result: it timed out")
    assert worst(costs([rows.cost()], [blank])) == UNDECIDED
    assert worst(costs([rows.cost(params={"variant": "process"})], [blank])) == FAIL
    failed = rows.leakage("inconclusive", failed=True)
    assert worst(leaks([rows.leakage("no-leak")], [failed])) == UNDECIDED


def test_one_failed_run_is_undecided_though_its_row_has_a_ratio(rows):
    old = Summary(overhead=[rows.cost()])
    failure = Failure(test="web", machine="lab", state="failed", reason="it panicked")
    assert worst(compare(old, old.model_copy(update={"failures": [failure]}))) == UNDECIDED


@pytest.mark.parametrize(
    ("factor", "options", "expected"),
    [
        (1.03, {"noise": 0.001}, FAIL),
        (1.015, {"noise": 0.001}, WARN),
        (0.9, {}, WARN),
        (1.5, {"runs": 2}, UNDECIDED),
        (1.05, {"runs": 2, "noise": 0.001}, WARN),
        (1.5, {"control": True}, WARN),
        (1.03, {"noise": 0, "evidence": "modelled"}, FAIL),
        (1.0, {"noise": 0, "evidence": "modelled"}, PASS),
        (1.03, {"noise": 0, "unit": "ns"}, WARN),
        (5, {"noise": 0, "unit": "ms"}, UNDECIDED),
        (5, {"noise": 0, "unit": "bytes"}, FAIL),
        (1.0, {"noise": 0, "unit": "bytes"}, PASS),
    ],
)
def test_costs(rows, factor, options, expected):
    old, new = rows.cost(1.1, **options), rows.cost(1.1 * factor, **options)
    assert worst(costs([old], [new])) == expected


@pytest.mark.parametrize(
    ("bits", "control", "expected"), [(1, 0.9, FAIL), (0.009, 0.9, PASS), (0.1, 0.02, PASS)]
)
def test_a_leak_that_grows_fails_unless_the_attack_grew_too(rows, bits, control, expected):
    def side(control_bits, its_bits):
        amounts = ({"bits": each, "bits_upper": each + 0.003} for each in (its_bits, control_bits))
        return [
            rows.leakage("leak", **next(amounts)),
            rows.leakage("leak", "none", **next(amounts)),
        ]

    judged = leaks(side(control, 0.005), side(0.9, bits))
    (status,) = (row.status for row in judged.rows if "prefence" in row.name)
    assert (judged.exit_status, status) == expected


def test_a_leak_in_one_more_function_fails(rows):
    def traced(*functions):
        place = {"symbol": "s+0x1", "kind": "branch", "grain": "line", "bits": 1}
        sites = [LeakSite(function=name, **place) for name in functions]
        return [rows.leakage("leak", bits=1, bits_upper=1, sites=sites)]

    assert worst(leaks(traced("f"), traced("f", "g"))) == FAIL
    assert worst(leaks(traced("f", "g"), traced("f"))) == PASS


def test_strict_lets_no_new_leak_and_no_hidden_slowdown_pass(rows):
    control = rows.leakage("leak", "none")

    def both(**sides):
        old, new = (Summary(**{kind: its[at] for kind, its in sides.items()}) for at in (0, 1))
        return [compare(old, new, strict=strict).exit_status for strict in (False, True)]

    assert both(leakage=([control], [control, rows.leakage("leak")])) == [0, 1]
    assert both(leakage=([control], [control, rows.leakage("leak", "none", attack="b")])) == [0, 0]
    before = [control, rows.leakage("no-leak")]
    assert both(leakage=(before, [control, rows.leakage("inconclusive")])) == [0, 3]
    assert both(overhead=([rows.cost(noise=0.3)], [rows.cost(noise=0.3)])) == [0, 3]
    assert both(overhead=([rows.cost()], [rows.cost()])) == [0, 0]


def test_a_slower_machine_is_no_regression(rows):
    assert worst(costs([rows.cost(noise=0.001)], [rows.cost(noise=0.001, speed=2)])) == PASS


def test_a_mean_that_gained_a_metric_is_not_tested(rows):
    same = rows.cost()
    new = [same, rows.cost(2, metric="dear"), rows.cost(1.5, metric=GEOMEAN)]
    assert worst(costs([same, rows.cost(metric=GEOMEAN)], new)) == WARN


def test_a_changed_finding_warns():
    row = {"workload": "w", "benchmark": "b", "defense": "none", "machine": "lab"}
    sides = (
        Summary(findings=[FindingRow(**row, evidence="measured", value=v)]) for v in (True, False)
    )
    assert worst(compare(*sides)) == WARN


@pytest.mark.parametrize("machine", ["lab", "comet-lake"])
def test_measured_and_modelled_are_not_compared(rows, machine):
    with pytest.raises(BadInput, match=r"measured.*modelled"):
        costs([rows.cost()], [rows.cost(evidence="modelled", machine=machine)])


def test_holm_on_a_worked_example():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])


def test_growth_is_welchs_test(rows):
    old, new = rows.cost(ratio=1, log_error=0.02, df=4), rows.cost(ratio=1.1, log_error=0.01, df=8)
    welch = stats.ttest_ind_from_stats(
        0.0953102, 0.01 * 9**0.5, 9, 0, 0.02 * 5**0.5, 5, equal_var=False, alternative="greater"
    )
    assert growth_p_value(old, new) == pytest.approx(welch.pvalue, rel=1e-4)
