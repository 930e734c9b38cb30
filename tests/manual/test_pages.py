# SPDX-License-Identifier: MIT
"""The manual against the code that it describes."""

import re
import runpy
import typing

import pytest
from pydantic import BaseModel

from leakbench import paths
from leakbench.catalog import circuits, experiments, manifests
from leakbench.catalog.machines import Machine
from leakbench.hosts.lab.hostfile import HostFile
from leakbench.report import wording

TOP = paths.shipped()
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]
GENERATE = runpy.run_path(str(TOP / "docs/generate.py"))


def sections(page):
    """By heading, the words in backquotes that stand under it."""
    parts = re.split(r"^#+ (.*)\n", (TOP / "docs" / page).read_text(), flags=re.M)[1:]
    return {
        heading.strip("`"): set(re.findall(r"[\w-]+", " ".join(re.findall(r"`(.+?)`", text))))
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }


def fields(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from fields(field.annotation)
    for argument in typing.get_args(annotation):
        yield from fields(argument)


def test_the_generated_pages_are_up_to_date():
    behind = [page.name for page, text in GENERATE["pages"]().items() if page.read_text() != text]
    assert not behind, "run `make docs`"


def test_no_other_page_has_a_figure_with_an_interval_or_in_bits():
    figure = re.compile(r"\[-?[\d.]+, [\d.]+\]|\d\.\d+ bits|\d of \d+ bits")
    written = (page for page in PAGES if page.name != "results.md")
    assert [page.name for page in written if figure.search(page.read_text())] == []


def test_the_findings_of_the_readme_are_those_of_the_reference_run():
    rows = wording.with_variants_named(GENERATE["stored"]("twin", "rtl")).leakage

    def verdicts(test, defense, machine):
        wanted = (test, defense, machine)
        return {r.verdict for r in rows if (wording.test(r), r.defense, r.machine) == wanted}

    call, flush = "prime-probe-l1 same-process kernel-", "fase-llsf:entry"
    for victim in ("lookup", "spread", "update"):
        assert verdicts(call + victim, flush, "rtl") == {"leak"}
    evicting = (r for r in rows if r.defense == "flushblocker" and "reset" in r.params)
    leaking = {row.attack for row in evicting if row.verdict == "leak"}
    assert leaking >= {"flush-reload", "spectre-v1", "meltdown"}
    between = "prime-probe-llc cross-vm gnupg-modexp"
    assert verdicts(between, "catalyst", "fictional-haswell") == {"no-leak"}
    assert [r.recovered for r in rows if (wording.test(r), r.defense) == (between, "none")] == [128]


@pytest.mark.parametrize(
    ("model", "heading"),
    [
        (manifests.Attack, "Attacks and victims"),
        (manifests.Victim, "Attacks and victims"),
        (manifests.Workload, "Workloads"),
        (manifests.Defense, "Defenses"),
        (circuits.Circuit, "Circuits"),
        (experiments.Experiment, "Experiments"),
        (Machine, "The machine file"),
        (HostFile, "The host file"),
    ],
)
def test_the_reference_has_every_field(model, heading):
    found = sections("reference.md")
    everywhere = found["Manifests"] | {*fields(manifests.Setting)}
    assert {*fields(model)} - everywhere - found[heading] == set()


def test_every_link_leads_somewhere_and_every_page_has_one():
    linked = set()
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            file = (page.parent / target).resolve() if target else page
            assert file.exists(), f"{page.name}: {target}"
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M) if anchor else []
            slugs = {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}
            assert not anchor or anchor in slugs, f"{page.name}: {target}#{anchor}"
            linked.add(file)
    assert {*PAGES[1:]} - linked == set()
