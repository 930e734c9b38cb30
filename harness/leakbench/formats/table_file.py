# SPDX-License-Identifier: MIT
"""Finds named columns in a CSV, TSV or Parquet file, however it was saved."""

import csv
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from leakbench.errors import BadInput, suggest
from leakbench.formats.decoding import decode

MAX_BYTES = 1 << 30  # after decompression
MAX_ROWS = 50_000_000
PARQUET = b"PAR1"
_HEADER_LINES = 100  # titles and comments may take this many lines
_HEADER_BYTES = 1 << 20
_ENDLESS = ['"']
_DELIMITERS = ",;\t| "
_OTHER_FORMATS = {
    b"PK\x03\x04": "a spreadsheet or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh9": "compressed with bzip2",
}

Column = Any  # a pyarrow ChunkedArray; pyarrow ships no types


@dataclass(frozen=True)
class Sheet:
    """The wanted columns of a file, under their lower-case names, without empty rows."""

    path: Path | str  # as messages name it
    columns: dict[str, Column]
    locate: Callable[[int], str]  # from a row's index to its place, such as "line 7"
    delimiter: str | None = None
    others: dict[str, Column] = field(default_factory=dict)  # only if they were asked for

    def error(self, row: int, problem: str) -> BadInput:
        return BadInput(f"{self.path}, {self.locate(row)}: {problem}")


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    names: list[str]


def quote(value: object) -> str:
    """A user's value, short and free of control characters, for a message."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "...")


def read_sheet(
    path: Path, required: Sequence[str], optional: Sequence[str], *, others: bool = False
) -> Sheet:
    return sheet_of(path, read_table(path), required, optional, others=others)


def read_table(path: Path) -> bytes:
    """Parquet, or text as UTF-8."""
    data = _read_bytes(path)
    return data if data.startswith(PARQUET) else _text(path, data).encode()


def sheet_of(
    path: Path,
    data: bytes,
    required: Sequence[str],
    optional: Sequence[str],
    *,
    others: bool,
    names: Sequence[str] = (),
) -> Sheet:
    """`names` stands for the header of text that has none."""
    if data.startswith(PARQUET):
        sheet = _read_parquet(path, data, required, optional, others)
    else:
        header = _stand_in(data, names) if names else _find_header(path, data, required)
        wanted = find_columns(f"{path}, line {header.line}", header.names, required, optional)
        sheet = _read_text(path, data, header, wanted, others)
    rows = len(sheet.columns[required[0]])
    if not rows:
        raise BadInput(f"{path}: there is a header but no data; add rows below it")
    check_rows(path, rows)
    return sheet


def read_text(path: Path) -> str:
    """A program's saved output, in any encoding and with any line ends."""
    fix = "give the program's own text output"
    text = _text(path, _read_bytes(path, fix), fix)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_rows(path: Path | str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise BadInput(f"{path}: its rows are above the limit of {MAX_ROWS:,}; split the table")


def _too_big(path: Path) -> BadInput:
    return BadInput(f"{path}: its contents pass the limit of {MAX_BYTES:,} bytes; split the table")


def _read_bytes(path: Path, fix: str = "save it as CSV") -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise _too_big(path)
        with path.open("rb") as file:
            data = _read_to_limit(path, file)
        if data.startswith(b"\x1f\x8b"):
            data = _read_to_limit(path, gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"{path}: the gzip data is damaged ({error}); save it again") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}; give the path of a readable file") from None
    for magic, kind in _OTHER_FORMATS.items():
        if data.startswith(magic):
            raise BadInput(f"{path}: this is {kind}; {fix}, plain or with gzip")
    if len(data) > MAX_ROWS and not data.startswith(PARQUET):
        # Parsed, a short row takes many times its bytes.
        check_rows(path, max(data.count(b"\n"), data.count(b"\r")) - _HEADER_LINES)
    return data


def _read_to_limit(path: Path, file: io.BufferedIOBase) -> bytes:
    """A pipe or a gzip stream does not tell its size beforehand."""
    data = io.BytesIO()
    while piece := file.read(1 << 22):
        if data.tell() + len(piece) > MAX_BYTES:
            raise _too_big(path)
        data.write(piece)
    return data.getvalue()


def _normal(name: str) -> str:
    return name.strip().lstrip("#").strip().strip("\"'").lower()


def find_columns(
    where: str, names: list[str], required: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    """The position of each wanted column, whatever its letter case."""
    names = [_normal(name) for name in names]
    for name in required:
        if name not in names:
            near = next((n for n in names if suggest(n, [name]).startswith("did")), None)
            hint = f"; if {quote(near)} is that column, rename it" if near else ""
            raise BadInput(
                f"{where}: there is no column '{name}'; the header needs "
                f"{', '.join(required)}, and may have {', '.join(optional)}{hint}"
            )
    for name in (*required, *optional):
        if names.count(name) > 1:
            raise BadInput(f"{where}: two columns are named '{name}'; rename or remove one")
    for name in optional:
        # Ignoring it would analyse the table as if it had no blocks, or one channel.
        if name not in names and f"{name}s" in names:
            raise BadInput(f"{where}: column '{name}s' is not read; rename it to '{name}'")
    return {name: names.index(name) for name in (*required, *optional) if name in names}


def _read_parquet(
    path: Path, data: bytes, required: Sequence[str], optional: Sequence[str], others: bool
) -> Sheet:
    from pyarrow import parquet  # slow to import, and most tables are text

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        check_rows(path, file.metadata.num_rows)
        groups = (file.metadata.row_group(i) for i in range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > MAX_BYTES:
            raise _too_big(path)
        names = file.schema_arrow.names
        wanted = find_columns(str(path), names, required, optional)
        table = file.read(None if others else [names[position] for position in wanted.values()])
    except MemoryError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise BadInput(f"{path}: the Parquet data is damaged ({error}); save it again") from None
    columns = {}
    for name, position in wanted.items():
        column = table[names[position]]
        try:
            columns[name] = pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("")
        except pa.ArrowException:
            raise BadInput(
                f"{path}: column '{name}' holds {column.type}; give one number or name a row"
            ) from None
    rest = {
        name: table[position].cast(pa.string()).fill_null("")
        for position, name in enumerate(names if others else [])
        if position not in wanted.values() and _is_plain(table[position].type)
    }
    return Sheet(path, columns, lambda row: f"row {row + 1}", others=rest)


def _is_plain(kind: Any) -> bool:
    kind = getattr(kind, "value_type", kind) if pa.types.is_dictionary(kind) else kind
    return bool(pa.types.is_primitive(kind) or kind in (pa.string(), pa.large_string()))


def _read_text(
    path: Path, data: bytes, header: _Header, wanted: dict[str, int], others: bool
) -> Sheet:
    head = data[:_HEADER_BYTES].splitlines(keepends=True)[: header.line]
    body = memoryview(data)[sum(map(len, head)) :]
    cells = _parse(path, body, header).columns
    if b'"' in data and any(pc.any(pc.match_substring_regex(c, "[\r\n]")).as_py() for c in cells):
        _refuse_swallowed_rows(path, body, header)
    filled = np.zeros(len(cells[0]), dtype=bool)
    for position in range(len(cells)):  # one at a time, so that the table is never held twice
        cells[position] = column = pc.utf8_trim_whitespace(cells[position])
        filled |= pc.binary_length(column).to_numpy() > 0
    filled &= ~pc.starts_with(cells[0], "# ").to_numpy()

    def kept(position: int) -> Column:
        return cells[position] if filled.all() else cells[position].filter(filled)

    columns = {name: kept(position) for name, position in wanted.items()}
    rest = {
        name or f"column {position + 1}": kept(position)
        for position, name in enumerate(header.names if others else [])
        if position not in wanted.values()
    }

    def locate(row: int) -> str:
        lines = (line for line, fields in _records(body, header) if _holds_data(fields))
        line = next(itertools.islice(lines, row, None), None)
        return f"line {line}" if line else f"data row {row + 1}"

    return Sheet(path, columns, locate, header.delimiter, rest)


def _text(path: Path, data: bytes, fix: str = "save the table as CSV or Parquet") -> str:
    if "\0" in (text := decode(data)):
        raise BadInput(f"{path}: this is binary or damaged; {fix}")
    return text.rstrip("\x1a")


def _refuse_swallowed_rows(path: Path, body: memoryview, header: _Header) -> None:
    """A value may span lines, but not hold what looks like a row."""
    for line, fields in _records(body, header):
        later = (each for value in fields for each in re.split("[\r\n]", value)[1:])
        if fields == _ENDLESS or any(
            each.count(header.delimiter) >= len(header.names) - 1 for each in later
        ):
            raise BadInput(
                f"{path}, line {line}: a double quote opens here and takes in the rows below; "
                "close it on this line, or remove it"
            )


def _stand_in(data: bytes, names: Sequence[str]) -> _Header:
    first = data[:_HEADER_BYTES].lstrip().partition(b"\n")[0]
    return _Header(0, next((each for each in ";\t,| " if each.encode() in first), ","), [*names])


def _find_header(path: Path, data: bytes, required: Sequence[str]) -> _Header:
    """The first line that names every required column, or else the nearest miss."""
    candidates = []
    for number, line in enumerate(data[:_HEADER_BYTES].splitlines()[:_HEADER_LINES], 1):
        text = line.decode(errors="replace")[: csv.field_size_limit()]
        for delimiter in _DELIMITERS:
            fields = next(csv.reader([text], delimiter=delimiter), [])
            if any(field.strip() for field in fields):
                candidates.append(_Header(number, delimiter, [_normal(f) for f in fields]))
    if not candidates:
        raise BadInput(f"{path}: the file is empty; it needs columns {', '.join(required)}")
    # A title may mention the columns, so spaces separate fields only as a last resort.
    return max(
        candidates,
        key=lambda h: (len({*required} & {*h.names}), h.delimiter != " ", len(h.names) > 1),
    )


def _holds_data(fields: Sequence[str]) -> bool:
    return any(field.strip() for field in fields) and not fields[0].strip().startswith("# ")


def _records(body: memoryview, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The slow way through the rows, which knows their line numbers. Only errors take it."""
    text = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8", newline="")
    reader = csv.reader(text, delimiter=header.delimiter)
    line = header.line + 1
    try:
        for fields in reader:
            yield line, fields
            line = header.line + reader.line_num + 1
    except csv.Error:  # a field without end
        yield line, _ENDLESS


def _parse(path: Path, body: memoryview, header: _Header) -> Any:
    def skip_if_empty(row: Any) -> str:
        return "error" if _holds_data(row.text.split(header.delimiter)) else "skip"

    names = [str(position) for position in range(len(header.names))]
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(body or b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=header.delimiter,
                newlines_in_values=True,
                invalid_row_handler=skip_if_empty,
            ),
            # As text, so that nothing is guessed, and nothing becomes a silent null.
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        _refuse_swallowed_rows(path, body, header)
        for line, fields in _records(body, header):
            if _holds_data(fields) and len(fields) != len(names):
                raise BadInput(
                    f"{path}, line {line}: {quote(header.delimiter.join(fields))} has "
                    f"{len(fields)} fields and the header has {len(names)}; complete or remove "
                    f"the row, and put any value that holds {header.delimiter!r} in double quotes"
                ) from None
        raise BadInput(f"{path}: {quote(error)}; check its quotes, or save it again") from None
