# SPDX-License-Identifier: MIT
"""`leakbench bundle`, and `leakbench run --from`."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakbench.cli.options import Json
from leakbench.errors import BadInput, printable

if TYPE_CHECKING:
    from leakbench.plan.planner import Plan

SUFFIX = ".leakbench.zip"
DIFFERENCES = "differences.txt"
# Another lab has other hosts, and they may be slower. All else is the experiment itself.
_MAY_DIFFER = ("machines", "timeout", "out")


def bundle(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    out: Annotated[
        Path | None, typer.Option(help=f"The file to write.  [default: DIR's name and {SUFFIX}]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Pack a run's raw data, settings and sources into one checksummed file."""
    from leakbench.analysis.summarise import analyse
    from leakbench.results.plan import PLAN, SUMMARY
    from leakbench.results.sources import RECORD, Sources
    from leakbench.results.summary import Summary
    from leakbench.tools.bundle import archive, contents
    from leakbench.workflow import files as workflow_files

    if not (folder / PLAN).exists():
        raise BadInput(f"{folder} holds no run; name the --out folder of `leakbench run`")
    name = folder.resolve().name + SUFFIX
    file = out / name if out and out.is_dir() else out or Path(name)
    with workflow_files.at_rest(folder):
        # A run that was killed has results that its summary lacks.
        newest = max(p.stat().st_mtime for p in [folder / PLAN, *folder.glob("runs/*/result.json")])
        if not (folder / SUMMARY).exists() or (folder / SUMMARY).stat().st_mtime < newest:
            analyse(folder)
        files = contents.files(folder)
        if file.resolve() in {path.resolve() for path in files.values()}:
            raise BadInput(f"{file} is one of the run's own files; choose another --out")
        checksum = archive.write(file, files)

    sources = Sources.load(folder / RECORD)
    notes = [f"{name} is left out, because {why}" for name, why in sources.withheld.items()]
    notes += [f"the kernel tree {path} is left out; a repeat needs it" for path in sources.trees]
    if failures := Summary.load(folder / SUMMARY).failures:
        notes.append(f"{len(failures)} tests have no result")
    for note in notes:
        typer.echo(f"Note: {printable(note)}", err=True)
    size = file.stat().st_size
    if as_json:
        found = {"bundle": str(file), "files": len(files), "bytes": size, "checksum": checksum}
        typer.echo(json.dumps(found, indent=1))
    else:
        typer.echo(f"Bundle: {file} ({len(files):,} files, {size / 1e6:.1f} MB)")
        typer.echo(f"Checksum: {checksum}")


def repeat(file: Path, given: Mapping[str, object], start: "Callable[[Plan, Path], int]") -> int:
    """Plan a bundle's run again, and `start` it. `given` has the options that the user typed."""
    from leakbench.catalog import reader
    from leakbench.plan import planner
    from leakbench.plan.request import Request
    from leakbench.results.plan import SUMMARY
    from leakbench.storage import write_atomic
    from leakbench.tools.bundle import differences
    from leakbench.tools.bundle.repeat import ORIGINAL, staged

    if fixed := [name for name in given if name not in _MAY_DIFFER]:
        option = fixed[0].removesuffix("s") if isinstance(given[fixed[0]], list) else fixed[0]
        raise BadInput(f"--from takes the experiment from the bundle; leave out --{option}")
    name = file.name.removesuffix(SUFFIX).removesuffix(".zip")
    out = Path(str(given.get("out") or f"results/{name}-repeat")).resolve()
    with staged(file, out) as sources:
        typer.echo(
            f"A repeat builds and runs what {file} holds: it has to be one that you trust.",
            err=True,
        )
        options = sources.request | dict(given) | {"out": str(out)}
        try:
            plan = planner.make(reader.validate(options, Request, str(file)))
        except BadInput as error:
            gaps = "".join(
                f". It lacks {name}, because {why}" for name, why in sources.withheld.items()
            )
            where = f"whose sources are in {out / ORIGINAL}"
            raise BadInput(f"cannot repeat {file}, {where}: {error}{printable(gaps)}") from None
        found = [printable(line) for line in differences.before(out / ORIGINAL, plan)]
        _say(found)
        status = start(plan, out)
    if (out / SUMMARY).exists():
        later = [printable(line) for line in differences.after(out / ORIGINAL, out)]
        _say(later)
        found += later
        write_atomic(out / DIFFERENCES, "".join(f"{line}\n" for line in found))
        listed = f"Differences from the bundle: {len(found)}, in {out / DIFFERENCES}"
        typer.echo(listed if found else "No version differs from the bundle's.", err=True)
        same, compared = differences.identical_samples(out / ORIGINAL, out)
        if compared:
            typer.echo(f"{same} of {compared} tests gave byte-identical samples.", err=True)
    return status


def _say(differences: list[str]) -> None:
    for line in differences:
        typer.echo(f"Differs: {line}", err=True)
