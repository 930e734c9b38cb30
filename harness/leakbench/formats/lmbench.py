# SPDX-License-Identifier: MIT
"""lmbench's results, as its programs print them, alone or gathered by `make results`."""

import re
from collections.abc import Iterator

from leakbench.errors import BadInput
from leakbench.formats.measurement import Entry, Gap, cost

_UNITS = {"microseconds": "us", "nanoseconds": "ns", "MB/sec": "MB/s", "KB/sec": "KB/s"}
_NUMBER = r"\d+(?:\.\d+)?"
_NAMED = re.compile(rf"(\w.*): (-?{_NUMBER}) ({'|'.join(_UNITS)})")
_CONTEXT_SWITCH = re.compile(r'"?size=(\d+)k ovr=')
_MEMORY = re.compile(r'"?stride=(\d+)')
_POINT = re.compile(rf"({_NUMBER}) (-?{_NUMBER})(?: MB/sec)?")
_FILES = re.compile(r"(\d+)k \d+ (\S+) (\S+)")
_STRAY = "\n"  # as a heading: another program's output has begun
_PROGRAMS = {"Simple": "lat_syscall", "Process": "lat_proc"}
# These print `size figure` under no heading, so only the user knows which one ran.
UNHEADED = {"bw_mem": "MB/s", "bw_file_rd": "MB/s", "bw_mmap_rd": "MB/s", "lat_mmap": "us"}
UNNAMED = (
    "lines of a size and a figure do not say which program printed them; give each program's "
    f"output by itself, with --format {', '.join(UNHEADED)}"
)

SIGNATURE = re.compile(
    rf'^[ \t]*(\[lmbench|"?size=\d+k ovr=|"?stride=\d|\w.*:\s+{_NUMBER} ({"|".join(_UNITS)})\s*$)',
    re.M,
)


def read(text: str) -> Iterator[Entry]:
    heading, walk, last = "", "lat_mem_rd", 0.0
    for line in _lines(text):
        if point := _POINT.fullmatch(line):
            if not _continues(heading, last, point[1]):
                heading = _STRAY
                yield Gap("a curve", UNNAMED)
            last = float(point[1])
            yield from _curve(heading, walk, last, point[2])
        elif (files := _FILES.fullmatch(line)) and heading == '"File system latency':
            for what, rate in (("create", files[2]), ("delete", files[3])):
                yield cost(
                    f"lat_fs {what}", rate, "files/s", {"size_kib": int(files[1])}, rate=True
                )
        else:
            heading, last = line, 0.0
            if named := _NAMED.fullmatch(line):
                unit = _UNITS[named[3]]
                yield cost(_metric(named[1]), named[2], unit, rate=unit.endswith("/s"))
            elif line.endswith("load latency"):
                # Both walks head their curves with the same `stride=`.
                walk = "lat_mem_rd random" if "Random" in line else "lat_mem_rd"


def read_unheaded(program: str, text: str) -> Iterator[Entry]:
    if SIGNATURE.search(text):
        raise BadInput(f"it holds other output than {program}'s; give that by itself")
    unit = UNHEADED[program]
    for point in filter(None, map(_POINT.fullmatch, _lines(text))):
        yield cost(program, point[2], unit, {"size_mb": float(point[1])}, rate=unit.endswith("/s"))


def is_unheaded(text: str) -> bool:
    return all(_POINT.fullmatch(line) for line in _lines(text) if line)


def _lines(text: str) -> Iterator[str]:
    return (" ".join(line.split()) for line in text.splitlines())


def _continues(heading: str, last: float, place: str) -> bool:
    """A curve's places rise, and each program prints them to its own number of decimals."""
    decimals = len(place.partition(".")[2])
    if _CONTEXT_SWITCH.match(heading):
        return not decimals  # the numbers of processes come in the order that they were asked for
    if _MEMORY.match(heading):
        return decimals == 5 and float(place) >= last
    return float(place) >= last or not any(_curve(heading, "", 0, "1"))


def _metric(label: str) -> str:
    first, _, what = label.partition(" ")
    if first not in _PROGRAMS:
        return label
    return f"{_PROGRAMS[first]} {'null' if what == 'syscall' else what}"


def _curve(heading: str, walk: str, place: float, value: str) -> Iterator[Entry]:
    if size := _CONTEXT_SWITCH.match(heading):
        yield cost(f"lat_ctx {size[1]}k", value, "us", {"processes": int(place)})
    elif stride := _MEMORY.match(heading):
        # Sizes are printed in MiB to five places; all are multiples of half a KiB.
        kib = round(place * 2048) / 2
        size_kib = int(kib) if kib.is_integer() else kib
        yield cost(f"{walk} stride {stride[1]}", value, "ns", {"size_kib": size_kib})
    elif heading == '"mappings':
        yield cost("lat_mmap", value, "us", {"size_mb": place})
    elif re.fullmatch(r'"?[\w /]*(bandwidth|bcopy)[\w .]*', heading):
        yield cost(heading.lstrip('"'), value, "MB/s", {"size_mb": place}, rate=True)
