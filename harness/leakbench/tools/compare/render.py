# SPDX-License-Identifier: MIT
"""A comparison for the terminal, as Markdown and as JUnit. Names stay text in each."""

import re
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from leakbench.errors import printable
from leakbench.report import wording
from leakbench.tools.compare.outcome import Difference, Judged, Judgement

_MARKUP = re.compile(r"[\\`*_\[\]~$@<>&|]|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def text(judgement: Judgement) -> str:
    lines = []
    for row in _changed(judgement):
        lines += [f"{row.status}: {row.machine}: {row.name}", f"  {_detail(row)}"]
    if judgement.environment:
        lines.append("Changes in the environment:")
        lines += [f"  {each.what}: {_arrow(each)}" for each in judgement.environment]
    return "\n".join(map(printable, [*lines, judgement.headline]))


def markdown(judgement: Judgement) -> str:
    parts = ["## leakbench compare", f"**{judgement.headline}**"]
    if changed := _changed(judgement):
        head = ("Status", "Machine", "Row", "Old", "New", "Holm p", "Why")
        cells = (
            (r.status, r.machine, r.name, r.old, r.new, wording.p_value(r.p_value), r.reason)
            for r in changed
        )
        parts.append(_table(head, cells))
    if judgement.environment:
        differences = ((each.what, each.old, each.new) for each in judgement.environment)
        parts += ["### Changes in the environment", _table(("What", "Old", "New"), differences)]
    return "\n\n".join(parts) + "\n"


def junit(judgement: Judgement) -> str:
    counts = {
        "tests": str(len(judgement.rows)),
        "failures": str(len(judgement.having("regression"))),
        "errors": str(len(judgement.having("undecided"))),
    }
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="leakbench compare")
    properties = ElementTree.SubElement(suite, "properties")
    # XML cannot hold control characters, even escaped.
    for each in judgement.environment:
        what, value = printable(each.what), printable(_arrow(each))
        ElementTree.SubElement(properties, "property", name=what, value=value)
    for row in judgement.rows:
        group, detail = printable(f"{row.machine}.{row.kind}"), printable(_detail(row))
        case = ElementTree.SubElement(suite, "testcase", classname=group, name=printable(row.name))
        if row.status == "warning":
            ElementTree.SubElement(case, "system-out").text = f"warning: {detail}"
        elif row.status != "unchanged":
            tag = "failure" if row.status == "regression" else "error"
            ElementTree.SubElement(case, tag, message=printable(row.reason)).text = detail
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _changed(judgement: Judgement) -> list[Judged]:
    return [row for row in judgement.rows if row.status != "unchanged"]


def _arrow(each: Judged | Difference) -> str:
    return f"{each.old or 'absent'} -> {each.new or 'absent'}"


def _detail(row: Judged) -> str:
    if row.kind == "run":
        return row.reason
    p_value = "" if row.p_value is None else f" (Holm p {wording.p_value(row.p_value)})"
    return f"{_arrow(row)}; {row.reason}{p_value}"


def _table(head: Sequence[str], rows: Iterable[Sequence[str | None]]) -> str:
    lines = [head, ["---"] * len(head), *([_cell(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(cell: str | None) -> str:
    # An entity is text to every renderer, while they disagree on a backslash before a bar.
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", printable(cell or wording.ABSENT))
