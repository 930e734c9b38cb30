# SPDX-License-Identifier: MIT
"""Other programs' output files as the rows of a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from leakbench.errors import BadInput, notice, printable, suggest
from leakbench.formats import benchmarks, fetchbench, timings
from leakbench.formats.measurement import Entry, Finding, Gap, Measurement
from leakbench.formats.table_file import read_text
from leakbench.results.stored import Params

Row = dict[str, object]
_SPEC_SUFFIX = re.compile(r"\.(csv|rsf|txt)(\.gz)?$", re.I)


@dataclass(frozen=True)
class Imported:
    path: Path
    format: str
    entries: list[Entry]

    @property
    def gaps(self) -> list[Gap]:
        return list(dict.fromkeys(each for each in self.entries if isinstance(each, Gap)))

    @property
    def costs(self) -> list[Measurement]:
        return [each for each in self.entries if isinstance(each, Measurement) and not each.detail]

    @property
    def run(self) -> str:
        """runcpu writes each run in several formats, under one name."""
        return _SPEC_SUFFIX.sub("", str(self.path)) if self.format == "spec" else str(self.path)


def load(paths: Sequence[Path], name: str | None) -> list[Imported]:
    if name is not None and name not in benchmarks.FORMATS:
        raise BadInput(
            f"--format: there is no format {name!r}; {suggest(name, benchmarks.FORMATS)}"
        )
    files = [file for path in paths for file in _files(path)]
    seen: set[Path] = set()
    for file in files:
        # It would pass for an independent run, and narrow the interval.
        if file.resolve() in seen:
            raise BadInput(f"{file} is given twice; give each file once")
        seen.add(file.resolve())
    return [_load(file, name) for file in files]


def distinct(files: Sequence[Imported]) -> list[Imported]:
    """Less those that report a SPEC run again. The text report goes first, since it rounds."""
    kept: list[Imported] = []
    for file in sorted(files, key=lambda each: ".txt" in each.path.suffixes):
        if same := next((each for each in kept if _one_run(file, each)), None):
            notice(printable(f"{file.path} is left out: it is the same run as {same.path}"))
        else:
            kept.append(file)
    return sorted(kept, key=files.index)


def _one_run(one: Imported, other: Imported) -> bool:
    if {one.format, other.format} != {"spec"}:
        return False
    times = [sorted((each.metric, each.value) for each in file.costs) for file in (one, other)]
    # Two runs never agree to the microsecond, though they may to the second.
    exact = any(round(value, 3) != value for _, value in times[0])
    return one.run == other.run or (exact and times[0] == times[1])


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if found := sorted(path.glob(fetchbench.RESULTS)):
        return found
    raise BadInput(f"{path}: this folder has no {fetchbench.RESULTS} of FetchBench; name its files")


def _load(path: Path, name: str | None) -> Imported:
    text = read_text(path)
    if not text.strip():
        raise BadInput(f"{path}: the file is empty; some programs, such as lmbench, need 2>&1")
    try:
        name = name or benchmarks.detect(text)
        if name == "fetchbench":  # only the file's name says which test it is from
            text = f"# file={path.name}\n{text}"
        return Imported(path, name, benchmarks.parse(name, text))
    except BadInput as error:
        if name is None and (theirs := timings.detect(text[:4096])) != "table":
            fix = "give it to `leakbench leakage`"
            raise BadInput(f"{path}: it holds timings like {theirs}'s; {fix}") from None
        # The message may quote the file, which must not be able to command the terminal.
        raise BadInput(f"{path}: {printable(str(error))}") from None


def figures(file: Imported) -> Iterator[Row]:
    """Every figure as it was printed, and a row without a value for each failure."""
    for each in file.entries:
        row: Row = {"file": str(file.path), "format": file.format, "metric": each.metric}
        row |= {"params": {}} | dict.fromkeys(("process", "value", "unit", "better", "reason"))
        if isinstance(each, Gap):
            row["reason"] = each.reason
        else:
            row |= {"params": each.params, "value": each.value, "unit": each.unit}
        if isinstance(each, Measurement):
            row |= {
                "process": each.process,
                "better": "higher" if each.higher_is_better else "lower",
            }
        yield row


def costs(
    file: Imported, config: str | None, run: str | None, workload: str | None = None
) -> Iterator[Row]:
    """Rows for `leakbench overhead`, with rates inverted. Without `config`, each figure is one."""
    if any(isinstance(each, Finding) for each in file.entries):
        raise BadInput(f"{file.path}: {file.format} output holds no costs; leave out --config")
    if config and workload and len({each.metric for each in file.costs}) > 1:
        raise BadInput(
            f"{file.path} holds several benchmarks, and --workload would mix them; leave that "
            "out, or leave out --config to compare them with each other"
        )
    label = run or file.run
    for each in file.costs:
        yield {
            "config": config or each.metric,
            "run": label if each.process is None else f"{label} #{each.process}",
            "workload": f"{workload or each.metric} {words(each.params)}".strip(),
            "value": 1 / each.value if each.higher_is_better else each.value,
            "unit": f"1/({each.unit})" if each.higher_is_better else each.unit,
        }


def words(params: Params) -> str:
    return " ".join(f"{key}={value}" for key, value in params.items())
