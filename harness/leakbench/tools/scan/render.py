# SPDX-License-Identifier: MIT
"""A scan's totals, as JSON and as text."""

from collections import Counter
from dataclasses import asdict
from typing import get_args

from leakbench.errors import printable
from leakbench.tools.scan.decode import FLUSHES
from leakbench.tools.scan.layout import Kind
from leakbench.tools.scan.sites import PLACES
from leakbench.tools.scan.tree import Scan

_SHOWN = 4  # of one file's instructions: a library for persistent memory has over a thousand


def _totals(scan: Scan) -> list[dict[str, str | int]]:
    rows: list[dict[str, str | int]] = []
    for flush in FLUSHES.values():
        for place in PLACES:
            holders = [
                file
                for file in scan.files
                for site in file.sites
                if (site.flush, site.place) == (flush, place)
            ]
            kinds = {file.path: file.kind for file in holders}
            programs = [*kinds.values()].count("program")
            counts = {"sites": len(holders), "files": len(kinds), "programs": programs}
            rows.append({"flush": flush, "place": place, **counts})
    return rows


def _kinds(scan: Scan) -> dict[str, int]:
    counts = Counter(file.kind for file in scan.files)
    return {kind: counts[kind] for kind in get_args(Kind)}


def document(scan: Scan) -> dict[str, object]:
    return {
        "format": 1,
        "scanned": _kinds(scan),
        "totals": _totals(scan),
        "files": [asdict(file) for file in scan.files if file.sites],
        "skipped": [asdict(each) for each in scan.skipped],
        "failed": [asdict(each) for each in scan.failed],
    }


def text(scan: Scan, *, every_site: bool) -> str:
    kinds = ", ".join(f"{kind} {count}" for kind, count in _kinds(scan).items())
    lines = [f"x86 ELF files scanned: {len(scan.files)} ({kinds})"]
    reasons = Counter(each.reason for each in scan.skipped)
    lines += [f"Skipped {count}: {reason}" for reason, count in reasons.items()]
    row = "{flush:<12}{place:<17}{sites:>7}{files:>7}{programs:>10}"
    totals = _totals(scan)
    lines += ["", row.format(**{key: key.capitalize() for key in totals[0]})]
    lines += [row.format(**each) for each in totals]
    for file in scan.files:
        if shown := [site for site in file.sites if every_site or site.place == "instruction"]:
            lines += ["", file.path]
        for site in shown if every_site else shown[:_SHOWN]:
            words = (site.flush, site.place, site.section, site.symbol, site.decoded)
            lines.append("  ".join([f"  {site.offset:#x}", *filter(None, words)]))
        if not every_site and len(shown) > _SHOWN:
            lines.append(f"  and {len(shown) - _SHOWN} more, which --all lists")
    return "\n".join(map(printable, lines))
