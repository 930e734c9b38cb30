# SPDX-License-Identifier: MIT
"""The page, as a parser sees it."""

import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import pytest

from leakbench.report.html import render
from leakbench.results.summary import GEOMEAN, Published, Summary

VOID = {"meta", "link", "img"}


class Page(HTMLParser):
    """Builds an element tree, and fails on tags that do not nest."""

    def __init__(self, text):
        super().__init__()
        self.builder, self.open = ElementTree.TreeBuilder(), []
        self.feed(text)
        assert not self.open
        self.root = self.builder.close()

    def handle_starttag(self, tag, attrs):
        self.builder.start(tag, {name: value or "" for name, value in attrs})
        self.open.append(tag)
        if tag in VOID:
            self.handle_endtag(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        self.builder.end(tag)

    def handle_data(self, data):
        if self.open:
            self.builder.data(data)


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def by_id(root, name):
    (element,) = root.findall(f".//*[@id='{name}']")
    return element


def figures(element):
    sources = (image.get("src").split(",")[1] for image in element.iter("img"))
    return [ElementTree.fromstring(base64.b64decode(source)) for source in sources]


def panel(root, reason):
    return [p for p in root.findall(".//*[@class='panel']") if reason in words(p)][-1]


@pytest.fixture(scope="module")
def root(full_page):
    return Page(full_page).root


def test_every_link_leads_to_one_place_in_the_page(root):
    ids = [element.get("id") for element in root.findall(".//*[@id]")]
    assert len(ids) == len(set(ids))
    assert {link.get("href") for link in root.iter("a")} <= {f"#{name}" for name in ids}


def test_each_listed_verdict_leads_to_its_own_evidence(root, summary):
    links = by_id(root, "defenses").findall(".//td[@data-label='Verdict']/a")
    assert len(links) == sum(row.failed or row.verdict != "unsupported" for row in summary.leakage)
    for link in links:
        assert words(link) in words(by_id(root, link.get("href")[1:]).find("h4"))
    assert len({link.get("href") for link in links}) == len(links)


def test_a_cell_without_a_verdict_leads_to_the_reason(root):
    (link,) = root.findall(".//td[@class='unsupported aside']/a")
    assert "why wide is unsupported under none" in words(by_id(root, link.get("href")[1:]))


def test_a_claim_without_a_row_gives_its_command(summary, tables):
    claim = Published(**summary.claims[0].model_dump())
    page = Page(render(Summary(unchecked_claims=[claim]), tables)).root
    assert "leakbench run --claim shield-cost" in words(by_id(page, "claims"))


def test_nothing_is_loaded_from_elsewhere(root):
    assert root.find(".//script") is None
    assert not re.search(r"url\(|@import", root.find(".//style").text)
    sources = [element.get("src") for element in root.findall(".//*[@src]")]
    sources += [link.get("href") for link in root.iter("link")]
    for figure in figures(root):
        for element in figure.iter():
            sources += [value for name, value in element.items() if name.endswith("href")]
    assert sources
    assert all(source.startswith(("data:", "#")) for source in sources)


def test_every_figure_and_cell_says_measured_or_modelled(root):
    labels = ("desk: measured, virtual host", "model: modelled")
    for image, figure in zip(root.iter("img"), figures(root), strict=True):
        (label,) = (label for label in labels if label in words(figure))
        assert label in image.get("alt")
    for table in by_id(root, "overhead").iter("table"):
        assert words(table.find("caption")) in labels
    for cell in by_id(root, "overview").iter("a"):
        assert re.search("measured|modelled|^n/a$|^no result$", words(cell))


def test_no_leak_is_a_bound_and_never_security(root):
    assert "< 0.00312 bits/trial" in words(by_id(root, "defenses"))
    assert not re.search(r"\b(secure|safe)\b", words(root.find("body")), re.IGNORECASE)


def test_a_panel_has_its_figures_class_names_and_threshold(root):
    stride = panel(root, "why stride is no-leak")
    assert "p 0.41 bits 0.0002 95% upper bound 0.00312 trials 4,000" in words(stride)
    (histogram,) = figures(stride)
    assert "line loaded" in words(histogram)
    assert "threshold 140" in words(histogram)
    assert "p < 1e-300" in words(panel(root, "why stride is leak"))


def test_defended_figures_share_the_axes_and_channel_of_the_control(root):
    def axes(figure):
        return [words(g) for g in figure.findall(".//*[@id]") if "matplotlib.axis" in g.get("id")]

    for attack, count in (("stride", 1), ("sets", 2)):
        control = figures(panel(root, f"why {attack} is leak under none"))
        defended = figures(panel(root, f"why {attack} is no-leak"))
        assert len(control) == count
        assert all(map(axes, control))
        assert list(map(axes, control)) == list(map(axes, defended))


def test_costs_stand_beside_their_noise_floor_or_say_why_not(root):
    overhead = by_id(root, "overhead")
    lines = [words(line).replace("\N{MULTIPLICATION SIGN}", "x") for line in overhead.iter("tr")]
    assert "read shield 1.050x [1.018, 1.082] 1.004x [0.974, 1.034] 630 ns 662 ns 5" in lines
    assert "shield: its requests failed" in lines
    curves = [i for i in overhead.iter("img") if "against size_kib" in i.get("alt")]
    assert len(curves) == 4  # means and ratios, on two machines


def test_failures_come_before_the_evidence_and_provenance_last(root):
    order = [section.get("id") for section in root.iter("section")]
    assert " ".join(order) == (
        "opening overview failures defenses leakage overhead claims provenance"
    )
    assert "incomplete" in words(root.find(".//main")[0])
    assert "logs/wide.log" in words(by_id(root, "failures"))
    assert "no result" in words(by_id(root, "overview"))


def test_an_empty_summary_says_what_is_missing(tables):
    text = words(Page(render(Summary(), tables)).root)
    for sentence in ("No results", "No leakage results", "No overhead results"):
        assert sentence in text


@pytest.mark.parametrize("stored", ["nothing", "no trials"])
def test_verdicts_survive_without_their_trials(summary, tables, stored):
    row = summary.leakage[0]
    table = None if stored == "nothing" else tables(row)[:0]
    text = words(Page(render(Summary(leakage=[row]), lambda _: table)).root)
    assert row.reason in text
    assert "its trials are not stored" in text


def test_many_metrics_without_a_mean_give_the_median_one(summary, tables):
    rows = [r for r in summary.overhead if r.metric != GEOMEAN and not r.params and r.ratio]
    overview = by_id(Page(render(Summary(overhead=rows), tables)).root, "overview")
    assert "+10.0% micro fork+exit, modelled" in words(overview)


@pytest.mark.filterwarnings("error")
def test_names_stay_text(summary, tables):
    name = '_<b x="1">$\\bad{$\N{HIRAGANA LETTER A}'
    update = {"defense": name, "machine": name, "unit": "\x1b"}
    row = summary.leakage[0].model_copy(update=update | {"classes": {"0": name}, "reason": name})
    cost = summary.overhead[0].model_copy(update=update | {"metric": name, "control": False})
    root = Page(render(Summary(leakage=[row], overhead=[cost]), tables)).root
    assert root.find(".//*[@x]") is None
    assert name in words(by_id(root, "overview"))
    histogram, ratios = figures(root)
    for figure in (histogram, ratios):
        assert name in [text.strip() for text in figure.itertext()]


def test_equal_input_gives_equal_bytes_whatever_the_settings(full_page, summary, tables):
    with matplotlib.rc_context({"lines.linewidth": 7, "axes.facecolor": "red"}):
        same = render(summary, tables) == full_page
    assert same  # pytest would take minutes to explain the difference of two pages
