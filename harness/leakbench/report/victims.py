# SPDX-License-Identifier: MIT
"""What a run found in the victims that it was asked about."""

from leakbench.report.groups import grouped
from leakbench.results.summary import LeakageRow, LeakSite, Summary

_WORST_FIRST = ("leak", "inconclusive", "no-leak", "unsupported")


def asked_about(summary: Summary) -> dict[str, list[LeakageRow]]:
    rows = (
        row for row in summary.leakage if row.params.get("victim") in summary.provenance.victims
    )
    ordered = sorted(rows, key=lambda row: (not row.sites, _WORST_FIRST.index(row.verdict)))
    return grouped(ordered, lambda row: str(row.params["victim"]))


def by_function(sites: list[LeakSite]) -> list[list[LeakSite]]:
    """Sites without a source line go together, since only their offsets differ."""
    return [*grouped(sites, lambda site: (site.function, site.kind, site.file, site.line)).values()]
