# SPDX-License-Identifier: MIT
"""What is planned on the rtl, and how its area reaches the report. Nothing here builds the core."""

from leakbench.analysis.summarise import analyse
from leakbench.plan import planner
from leakbench.plan.request import Request
from leakbench.report.html import render
from leakbench.results.plan import PLAN
from leakbench.results.raw import RawFiles, Result
from leakbench.results.summary import AreaRow


def plan(**options):
    return planner.make(Request(platform="rtl", **options), dry_run=True)


def test_only_the_whole_full_tier_synthesises():
    def forms(**options):
        return [job.tests[0].params["form"] for job in plan(**options).planned if job.circuit]

    assert forms(tier="full") == ["baseline", "fase"]
    assert forms() == forms(tier="full", workloads=["embedded"]) == []


def test_what_needs_linux_is_unsupported():
    for subject in ({"workloads": ["lat-ctx"]}, {"attacks": ["flush-reload"]}):
        assert all(job.unsupported for job in plan(**subject).planned)


def test_area_stands_beside_the_published_counts(tmp_path):
    stored = plan(tier="full").stored()
    stored.tests = [test for test in stored.tests if test.kind == "circuit"]
    stored.save(tmp_path / PLAN)
    for test, luts in zip(stored.tests, (1000, 1030), strict=True):
        names = {"circuit": test.subject, "form": test.params["form"], "module": "Tile"}
        counts = {"luts": luts, "flip_flops": 5, "block_rams": 0, "published": (2 * luts, 7)}
        row = AreaRow(**names, **counts, source="table 2")
        RawFiles(tmp_path, test.id).save(Result(), row.model_dump_json().encode())
    page = render(analyse(tmp_path), lambda row: None)
    assert "1,030 (+3.0%)" in page and "2,060 (+3.0%)" in page and "Published: table 2." in page
