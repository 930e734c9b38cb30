# SPDX-License-Identifier: MIT
"""A table as LaTeX floats that fit the width and height of a page, in one column or two."""

import math
import re
from collections.abc import Iterator, Sequence

from leakbench.report import wording

_ESCAPES = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after the end of a row, it would start a length
    "*": "{*}",
    wording.TIMES: r"$\times$",
    wording.ABSENT: "--",
    "\N{MICRO SIGN}": r"$\mu$",
}
# The narrowest usual page, article's, takes this many characters and lines of \footnotesize.
_CHARACTERS, _LINES = 74, 44
_LONGEST_WORD, _WIDEST_COLUMN = 14, 44
_FLOATS = 10  # LaTeX stops with an error when too many wait for a page
_PIECE = re.compile(r"[^\s+:=/_-]+[+:=/_-]*|\s+|.")
_COLUMN = r">{\raggedright\arraybackslash}p{\dimexpr%s\linewidth-2\tabcolsep\relax}"
_BREAK = r"\allowbreak{}"

Table = list[Sequence[object]]  # the header, then the lines


def latex(table: Table, caption: str = "", *, upright: int | None = None) -> str:
    """Columns from `upright` on are narrow, and have their headings turned."""
    head, *body = ([_text(value) for value in row] for row in table)
    upright = len(head) if upright is None else upright
    widths = _widths([head[:upright] + [""] * (len(head) - upright), *body])
    heading = _row(head[:upright], widths)
    heading += [rf"\rotatebox{{90}}{{{_escaped(name[:30])}}}" for name in head[upright:]]
    shares = (math.floor(1000 * width / sum(widths)) / 1000 for width in widths)
    columns = "".join(_COLUMN % share for share in shares)
    lines = [r"% Needs \usepackage{array,booktabs,graphicx}"]
    # A line of the caption is shorter and taller than one of the table.
    turned = max((len(name[:30]) for name in head[upright:]), default=0)
    room = _LINES - len(caption) // 55 - turned // 2
    for number, part in enumerate(_pages(body, widths, room)):
        lines += [r"\clearpage"] * (number % _FLOATS == _FLOATS - 1)
        lines += [r"\begin{table*}[tp]", r"\footnotesize\setlength{\tabcolsep}{1.5pt}"]
        if caption:
            lines.append(
                rf"\caption{{{_escaped(caption)}{' Continued.' * bool(number)}}}\smallskip"
            )
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", _joined(heading), r"\midrule"]
        lines += [_joined(_row(row, widths)) for row in part]
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table*}"]
    return "\n".join([*lines, ""])


def _text(value: object) -> str:
    text = f"{value:.4g}" if isinstance(value, float) else "" if value is None else str(value)
    return "".join(char if char.isprintable() else " " for char in text)


def _escaped(text: str) -> str:
    return "".join(_ESCAPES.get(char, char) for char in text)


def _widths(rows: Sequence[Sequence[str]]) -> list[float]:
    """In characters: room for each column's longest word, and the rest by its longest text."""
    least, most = [], []
    for column in zip(*rows, strict=True):
        longest = max((len(piece) for text in column for piece in _PIECE.findall(text)), default=0)
        least.append(min(max(longest, 2), _LONGEST_WORD) + 1)
        most.append(max(min(max(map(len, column)), _WIDEST_COLUMN), least[-1]))
    if sum(least) >= _CHARACTERS or least == most:
        return [width * _CHARACTERS / sum(least) for width in least]
    spare = (_CHARACTERS - sum(least)) / (sum(most) - sum(least))
    return [low + spare * (high - low) for low, high in zip(least, most, strict=True)]


def _row(texts: Sequence[str], widths: Sequence[float]) -> list[str]:
    return [_cell(text, width) for text, width in zip(texts, widths, strict=False)]


def _cell(text: str, width: float) -> str:
    """A line may break after a name's punctuation, and anywhere in a word that is too long."""

    def breakable(piece: str) -> str:
        # A capital is half as wide again.
        if len(piece) + sum(map(str.isupper, piece)) / 2 > width - 0.5:
            return _BREAK.join(map(_escaped, piece))
        return _escaped(piece)

    words = (_BREAK.join(map(breakable, _PIECE.findall(word))) for word in text.split())
    return " ".join(words)


def _joined(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _pages(
    rows: Sequence[list[str]], widths: Sequence[float], room: int
) -> Iterator[list[list[str]]]:
    page: list[list[str]] = []
    used = 0
    for row in rows:
        height = max(math.ceil(len(text) / width) for text, width in zip(row, widths, strict=True))
        if page and used + height > room:
            yield page
            page, used = [], 0
        page.append(row)
        used += max(height, 1)
    yield page
