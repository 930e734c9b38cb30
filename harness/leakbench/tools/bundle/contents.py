# SPDX-License-Identifier: MIT
"""Which files of a results folder make a bundle, and the checks on them either way."""

import hashlib
from pathlib import Path

from leakbench.errors import BadInput
from leakbench.results.inside import read_summary, stays_inside
from leakbench.results.plan import PLAN, SUMMARY, StoredPlan
from leakbench.results.raw import FILES, RawFiles
from leakbench.results.sources import FOLDER, RECORD, Sources
from leakbench.tools.bundle import archive


def files(out: Path) -> dict[str, Path]:
    """Only what the latest plan names: a results folder also keeps the tests of earlier runs."""
    if not (out / RECORD).exists():
        raise BadInput(
            f"{out} has no {RECORD}, so what it was made from is unknown; repeat its "
            "`leakbench run` command, which reuses every result whose sources are unchanged"
        )
    names = [PLAN, SUMMARY, RECORD, *_checked_sources(out)]
    for test in StoredPlan.load(out / PLAN).tests:
        raw = RawFiles(out, test.id)
        if damage := raw.damage():
            raise BadInput(
                f"{damage} is damaged; repeat the `leakbench run` command, which measures it again"
            )
        if result := raw.result():
            names += [f"{raw.relative}/{n}" for n in FILES]
            extras = filter(None, (result.log, result.kernel_config))
            names += [name for name in extras if stays_inside(name) and (out / name).exists()]
    top = out.resolve()
    for name in names:
        if not (out / name).is_file() or not (out / name).resolve().is_relative_to(top):
            raise BadInput(
                f"{out / name} is missing, or a link out of its folder; delete the folder that "
                "holds it and repeat the `leakbench run` command"
            )
    return {name: out / name for name in names}


def unpack(bundle: Path, folder: Path) -> None:
    """Make the empty `folder` a results folder."""
    archive.extract(bundle, folder)
    try:
        plan = StoredPlan.load(folder / PLAN)
        if not plan.provenance.runs or any(
            test.machine not in plan.provenance.machines for test in plan.tests
        ):
            raise BadInput(f"{PLAN} is damaged")
        read_summary(folder)
        _checked_sources(folder)
    except BadInput as error:
        # Leave out the temporary path, and the advice to delete the file.
        cause, _, fix = str(error).replace(f"{folder}/", "").partition("; ")
        fix = fix if fix.startswith("upgrade") else "ask for a file that `leakbench bundle` wrote"
        raise BadInput(f"{bundle}: {cause}; {fix}") from None


def _checked_sources(out: Path) -> list[str]:
    names = []
    for name, recorded in Sources.load(out / RECORD).files.items():
        copy = out / FOLDER / name
        if not copy.is_file() or _sha256(copy) != recorded.sha256:
            raise BadInput(
                f"{out}/{FOLDER}/{name!s:.200} is not as it was in the run; "
                "repeat the `leakbench run` command, which copies it again"
            )
        names.append(f"{FOLDER}/{name}")
    return names


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
