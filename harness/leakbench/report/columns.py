# SPDX-License-Identifier: MIT
"""Text for a terminal, in which no name is broken and no character is a command."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from leakbench.errors import printable

Styled = str | tuple[str, str]  # text, perhaps with its style
_INDENT = "  "


def say(console: Console, *parts: Styled, indent: str = "") -> None:
    """One paragraph, which breaks only at spaces."""
    text = Text.assemble(*map(_safe, parts))
    longest = max(map(cell_len, text.plain.split()), default=0)
    for line in text.wrap(console, max(console.width - len(indent), longest + 1)):
        line.rstrip()
        console.print(Text(indent) + line, soft_wrap=True)


def table(
    console: Console,
    headings: Sequence[str],
    rows: Sequence[Sequence[Styled]],
    notes: Sequence[str],
) -> None:
    """If the lines would be too wide, the first column stands above the lines that share it."""
    cells = [[_safe(cell) for cell in row] for row in [[(h, "bold") for h in headings], *rows]]
    widths = [max(cell_len(cell.plain) for cell in column) for column in zip(*cells, strict=True)]
    stacked = sum(widths) + len(_INDENT) * len(widths) > console.width
    above = None
    for first, *rest in cells if rows else []:
        if stacked and first.plain != above:
            above = first.plain
            console.print(Text(_INDENT) + first, soft_wrap=True)
        padded = [] if stacked else [first]
        padded += rest
        for cell, width in zip(padded, widths[stacked:], strict=True):
            cell.pad_right(width - cell_len(cell.plain))
        line = Text(_INDENT * (1 + stacked)) + Text(_INDENT).join(padded)
        line.rstrip()
        console.print(line, soft_wrap=True)
    for note in dict.fromkeys(notes):
        say(console, (note, "dim"), indent=_INDENT)
    console.print()


def _safe(part: Styled) -> Text:
    text, style = (part, "") if isinstance(part, str) else part
    return Text(printable(text), style)
