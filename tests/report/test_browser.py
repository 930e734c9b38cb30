# SPDX-License-Identifier: MIT
"""The page in headless Chromium. LEAKBENCH_SCREENSHOTS names a folder to keep pictures in."""

import os
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from leakbench import paths
from leakbench.build import root
from leakbench.report.folders import write_report

pytestmark = pytest.mark.toolchain
WIDE, NARROW = {"width": 1366, "height": 768}, {"width": 380, "height": 740}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, full_page):
    folder = tmp_path_factory.mktemp("pages")
    (folder / "synthetic.html").write_text(full_page)
    reference = paths.shipped() / "results/reference"
    write_report([reference / "local", reference / "twin"], folder / "reference.html")
    return folder


@pytest.fixture(scope="module")
def browser(folder):
    root.require(["chromium-headless-shell", "fonts-dejavu-core"])
    line = root.command(["chromium-headless-shell"], read={"/run/pages": folder})
    launcher = folder / "chromium"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(line)} "$@"\n')
    launcher.chmod(0o755)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=launcher)


@pytest.fixture(params=["synthetic", "reference"])
def page(request, browser):
    page = browser.new_page(viewport=WIDE)
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("request", lambda sent: requests.append(sent.url))
    address = f"file:///run/pages/{request.param}.html"
    page.goto(address)
    yield page
    page.close()
    assert not complaints
    assert [url for url in requests if not url.startswith("data:")] == [address]


def keep_picture(page, view):
    if folder := os.environ.get("LEAKBENCH_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{Path(page.url).stem}-{view}.png"))


def test_the_findings_are_on_the_first_screen_and_every_figure_is_drawn(page):
    expect(page.locator(".statements")).to_be_in_viewport(ratio=1)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    keep_picture(page, "wide")


@pytest.mark.parametrize("state", ["leak", "no-leak"])
def test_clicks_lead_from_a_cell_to_its_evidence(page, state):
    cell = page.locator(f".matrix td.{state}").first
    attack = cell.get_attribute("data-label")
    cell.locator("a").click()
    if page.locator("tbody:target").count():
        expect(page.locator(":target")).to_be_in_viewport()
        page.locator(f":target a:has(.{state})").first.click()
    expect(page.locator(".panel:target h4")).to_be_in_viewport()
    expect(page.locator(".panel:target h4")).to_contain_text(state)
    expect(page.locator("article:has(:target) h3")).to_contain_text(attack)


def test_no_link_is_dead(page):
    dead = "[...document.links].map(a => a.hash).filter(h => !document.getElementById(h.slice(1)))"
    assert page.evaluate(dead) == []


@pytest.mark.parametrize(
    ("view", "width"), [("laptop", WIDE["width"]), ("narrow", NARROW["width"]), ("print", 720)]
)
def test_nothing_hangs_over_the_edge(page, view, width):
    page.set_viewport_size(NARROW | {"width": width})
    page.emulate_media(media="print" if view == "print" else "screen")
    keep_picture(page, view)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".matrix").evaluate("e => e.getBoundingClientRect().right") <= width
