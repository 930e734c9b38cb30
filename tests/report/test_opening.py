# SPDX-License-Identifier: MIT
"""The sentences that open the report, and the cells that stand out."""

import pytest
from bs4 import BeautifulSoup

from leakbench.report.html import render
from leakbench.results.summary import GEOMEAN, Flip, LeakageRow, OverheadRow, Summary


def row(defense, attack, verdict, claimed, **fields):
    place = {"machine": "model", "evidence": "modelled", "reason": "", "bits": 0.5}
    return LeakageRow(
        defense=defense, attack=attack, verdict=verdict, claimed=claimed, **place | fields
    )


def cost(workload, ratio, **fields):
    place = {"machine": "model", "evidence": "modelled", "metric": GEOMEAN, "baseline": "none"}
    ends = {"ci_low": ratio - 0.01, "ci_high": ratio + 0.01}
    return OverheadRow(defense="d", workload=workload, ratio=ratio, **ends, **place | fields)


def page(leakage=(), overhead=(), **provenance):
    summary = Summary(leakage=leakage, overhead=overhead, provenance=provenance)
    return BeautifulSoup(render(summary, lambda row: None), "html.parser")


def texts(soup, selector):
    return [" ".join(each.text.split()) for each in soup.select(selector)]


def sentence(*leakage, overhead=()):
    (said,) = texts(page(leakage, overhead), ".statements li")
    return said[2:]  # after its sign


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([("a", "no-leak", True), ("b", "leak", False)], "stops a (modelled)."),
        ([("a", "no-leak", True), ("b", "no-leak", True)], "stops a and b (modelled)."),
        ([("a", "leak", True), ("b", "no-leak", True)], "fails to stop a (modelled); stops b"),
        ([("a", "inconclusive", True)], "is undecided against a (modelled)."),
        ([("a", "unsupported", True), ("b", "no-leak", False)], "could not be tested against a."),
        ([("a", "no-leak", False)], "met no attack that it claims to stop."),
        ([("a", "leak", None)], "makes no claim, and fails to stop a (modelled)."),
    ],
)
def test_a_sentence_is_about_what_the_defense_claims(rows, said):
    assert sentence(*(row("d", *each) for each in rows)).startswith(f"d {said}")


def test_a_disarmed_attack_is_not_called_stopped():
    assert "merely disarms a" in sentence(row("d", "a", "no-leak", True, disarmed=True))


def test_a_variants_claim_counts_and_a_variant_that_is_a_control_does_not():
    rows = [row("d", "a", "no-leak", True), row("d", "a", "leak", False, params={"variant": "off"})]
    assert "d stops a" in sentence(*rows)
    rows.append(row("d", "a", "leak", True, params={"variant": "entry"}))
    assert "fails to stop a in 1 of 2 tests" in sentence(*rows)
    assert texts(page(rows), ".listed li") == ["d:entry: a on model (modelled), 0.5 bits/trial."]


def test_costs_name_the_median_workload_and_the_dearest():
    costs = [cost("cheap", 1), cost("usual", 1.02), cost("dear", 4.5)]
    costs += [cost("usual", 1.05, machine="other"), cost("cheap", 0.9, machine="other")]
    assert sentence(overhead=costs) == (
        "d met no attack. It costs +5.0% [4.0, 6.0] on usual (modelled, other), "
        "and at most 4.5\N{MULTIPLICATION SIGN} [4.49, 4.51] on dear (modelled, model)."
    )
    measured = cost("real", 1.2, evidence="measured")
    assert sentence(overhead=[*costs, measured]).endswith("on real (measured, model).")


def test_a_variant_whose_verdicts_count_stands_in_where_the_defense_has_no_cost():
    entry, off = {"variant": "entry"}, {"variant": "off"}
    rows = [row("d", "a", "no-leak", True, params=entry), row("d", "a", "leak", False, params=off)]
    costs = [cost("w", 1.15, params=entry), cost("w", 1.5, params=off)]
    said = "It costs +15.0% [14.0, 16.0] on w (modelled, model, as d:entry)."
    assert sentence(*rows, overhead=costs).endswith(said)
    assert (
        texts(page(rows[:1], [*costs, cost("v", 1)]), ".cost small")[0] == "w with :entry, modelled"
    )
    assert "costs +5.0% [4.0, 6.0] on w" in sentence(*rows, overhead=[*costs, cost("w", 1.05)])


def test_a_workload_counts_once_whatever_kernel_both_sides_boot():
    costs = [cost("w", 1.1, params={"boot": "pti=off"}), cost("w", 1.2, params={"kernel": "alone"})]
    assert sentence(overhead=costs).endswith("+20.0% [19.0, 21.0] on w (modelled, model).")


@pytest.mark.parametrize(("p", "said"), [(0.4, "0.5 bits/trial."), (1e-9, "70 of 128 bits.")])
def test_a_key_that_was_only_guessed_is_not_given_as_what_leaked(p, said):
    key = {"recovered": 70, "recoverable": 128, "recovery_p_value": p}
    leak = row("d", "a", "leak", True, p_value=1e-9, **key)
    assert texts(page([leak]), ".listed li")[0].endswith(said)


def test_a_verdict_that_depends_on_an_assumption_is_named():
    flips = [Flip(change="l1d.replacement=plru", verdict="leak", reason="")]
    soup = page([row("d", "a", "no-leak", True, flips=flips, changes_tried=9)])
    assert texts(soup, ".listed li")[0].endswith("is no-leak, but leak on 1 of 9 changed machines.")


def test_claimed_cells_stand_out_and_hide_no_leak():
    rows = [row("d", "a", "no-leak", True), row("d", "a", "leak", False, params={"scope": "near"})]
    soup = page([*rows, row("d", "b", "leak", False), row("none", "a", "leak", None)])
    assert texts(soup, ".matrix td.no-leak:not(.aside)")[0].endswith("leaks outside its claim")
    assert len(soup.select(".matrix td.leak.aside")) == len(soup.select(".matrix td.leak")) == 2


def test_attacks_are_grouped_by_channel_and_explained():
    rows = [row("d", attack, "leak", None) for attack in "abcx"]
    channels = {"a": "prefetchers", "b": "caches", "c": "prefetchers"}
    soup = page(rows, channels=channels, descriptions={"b": "Times a load", "d": "Flushes"})
    assert texts(soup, ".channels th") == ["caches", "prefetchers", "other"]
    assert texts(soup, ".matrix thead tr:last-child th")[2:] == [*"bacx"]
    assert texts(soup, ".names dd") == ["Times a load", "Flushes"]


def test_the_controls_of_a_users_victim_make_no_matrix():
    mine = row("none", "timing", "no-leak", None, params={"victim": "mine"})
    rows = [row("none", "timing", "leak", None), mine]
    assert [each["id"] for each in page(rows, victims=["mine"]).select("#victims, #overview")] == [
        "victims"
    ]
    assert page([*rows, row("d", "timing", "leak", None)], victims=["mine"]).select("#overview")


@pytest.mark.parametrize(("p_value", "doubted"), [(0.000125, True), (1e-9, False), (None, False)])
def test_a_leak_that_luck_can_give_asks_for_another_seed(p_value, doubted):
    soup = page([row("d", "a", "leak", True, p_value=p_value, trials=4000)])
    (listed,) = texts(soup, "ul.listed li")
    assert ("(p = 0.000125): confirm it with another --seed" in listed) == doubted
    assert ("--seed" in listed) == doubted
