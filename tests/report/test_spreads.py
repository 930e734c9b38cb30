# SPDX-License-Identifier: MIT
"""The box plot of a suite under numbered variants."""

from statistics import geometric_mean

import pytest

from leakbench.report import sections, spreads, wording
from leakbench.report.figures.overhead import box_plot, ratios
from leakbench.report.html import render
from leakbench.results.summary import GEOMEAN, OverheadRow, Summary

SENSITIVITY = {"a": 0, "b": 0.001, "c": 0.002, "d": 0.003, "e": 0.04}


def suite(defense, strength, variant=None, **fields):
    costs = {name: 1 + strength * slope for name, slope in SENSITIVITY.items()}
    costs[GEOMEAN] = geometric_mean(costs.values())
    place = {"workload": "suite", "machine": "model", "evidence": "modelled", "baseline": "none"}
    return [
        OverheadRow(
            metric=metric,
            defense=defense,
            control=defense == "none",
            params={"variant": variant} if variant else {},
            ratio=ratio,
            **place | fields,
        )
        for metric, ratio in costs.items()
    ]


def named(rows):
    return wording.with_variants_named(Summary(overhead=rows))


@pytest.fixture
def rows():
    variants = [row for ways in (10, 4, 6) for row in suite("shield", ways, f"ways-{ways}")]
    return variants + suite("shield", 1, "strict") + suite("shield", 2) + suite("none", 0.1)


def test_boxes_rise_by_number_after_the_floor_and_the_default(rows):
    rest, (spread,) = spreads.split(named(rows).overhead)
    assert list(spread.boxes) == ["noise floor", "default", "4", "6", "10"]
    assert spread.boxes["10"] == pytest.approx([1, 1.01, 1.02, 1.03, 1.4])
    assert {row.defense for row in rest} == {"none", "shield", "shield:strict"}


def test_a_box_shows_the_quartiles_the_range_and_the_mean(rows):
    _, (spread,) = spreads.split(named(rows).overhead)
    (axes,) = box_plot("title", spread, "source").axes
    box = axes.patches[-1].get_bbox()
    assert (box.y0, box.y1) == pytest.approx((1.01, 1.03))
    *_, caps, band = ([line[0][1] for line in each.get_segments()] for each in axes.collections)
    assert caps == pytest.approx([1, 1.4])
    assert band == pytest.approx([(1.01 * 1.02 * 1.03 * 1.4) ** (1 / 5)])


def test_a_legend_lists_variants_by_their_numbers(rows):
    (legend,) = ratios("title", named(rows[:18]).overhead, "source").legends
    assert [text.get_text() for text in legend.texts] == [f"shield:ways-{n}" for n in (4, 6, 10)]


def test_a_benchmark_that_failed_once_leaves_every_box_and_is_named(rows):
    rows[4].ratio = None
    (section,) = sections.workloads(named(rows))
    assert section.parts[1].plots[0].caption.endswith("in every box: e.")
    _, (spread,) = spreads.split(named(rows).overhead)
    assert {len(ratios) for ratios in spread.boxes.values()} == {4}


def test_a_variant_that_never_ran_has_no_box_and_keeps_its_reason(rows, tables):
    refused = suite("shield", 0, "ways-12")[-1]
    refused.ratio, refused.reason = None, "too few ways"
    _, (spread,) = spreads.split(named([*rows, refused]).overhead)
    assert list(spread.boxes)[-1] == "10"
    page = render(Summary(overhead=[*rows, refused]), tables)
    assert "shield:ways-12: too few ways" in page
    assert "Box plot of cost ratios: suite, shield, by ways; model: modelled" in page


@pytest.mark.parametrize(
    "few",
    [
        suite("shield", 2) + suite("shield", 4, "ways-4"),
        suite("shield", 4, "ways-4")[2:] + suite("shield", 6, "ways-6")[2:],
        suite("shield", 4, "ways-4") + suite("shield", 6, "pages-6"),
        suite("shield", 4, "ways-4") + suite("shield", 6, "ways-6", baseline="unpatched"),
    ],
    ids=["one variant", "three metrics", "two params", "two baselines"],
)
def test_too_little_to_compare_stays_in_the_plain_figure(few):
    given = named(few).overhead
    assert spreads.split(given) == (given, [])


def test_a_short_curve_shows_its_table_and_a_long_one_folds_it(summary, tables):
    curve = [row for row in summary.overhead if row.params and row.machine == "model"]
    for points, opened in ((4, True), (14, False)):
        page = render(Summary(overhead=curve[: 2 * points]), tables)
        assert (f"<details open>\n    <summary>Table of {points} points" in page) == opened
