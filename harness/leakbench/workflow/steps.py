# SPDX-License-Identifier: MIT
"""The commands behind the rules. Each loads what it needs of the stored plan."""

import argparse
import json
import os
import select
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from leakbench.errors import LeakbenchError
from leakbench.storage import machine, write_atomic
from leakbench.workflow import files, shelf

if TYPE_CHECKING:
    from leakbench.build.recipe import Recipe
    from leakbench.results.raw import Result

PARENT = "LEAKBENCH_PARENT"  # the process id of Snakemake

# Each step imports what it needs itself: there are many steps, and pandas is slow to load.


def packages(out: Path) -> None:
    from leakbench.build import root, supply
    from leakbench.plan.work import Work
    from leakbench.results import versions

    work: Work = shelf.load(out, "edition").work
    supply.provide(work.recipes)
    if (now := Work(work.plan, out)).outdated:
        raise LeakbenchError(
            f"{now.changes}, and a comparison never mixes versions; the same command now measures "
            "those again, and keeps their results in superseded/"
        )
    found = versions.merged(recipe.versions() for recipe in work.plan.recipes.values())
    record = {"format": 1, "snapshot": root.snapshot(), "packages": found}
    write_atomic(out / files.PACKAGES, json.dumps(record, indent=1))


def _failure(out: Path, recipes: "Iterable[Recipe]") -> "Result | None":
    """Why one of `recipes` could not be built in this run."""
    from leakbench.results.raw import Result

    records = (out / files.build(recipe.id) for recipe in recipes if not recipe.built)
    tried = (Result.load(record) for record in records if record.exists())
    return next((each for each in tried if each.error or each.unsupported), None)


def build(out: Path, name: str) -> None:
    """A failure is its output too, so that the rest of the run goes on."""
    from leakbench.results.raw import Result

    recipe: Recipe = shelf.load(out, f"build/{name}")
    if not (result := _failure(out, recipe.dependencies())):
        try:
            recipe.ensure()
            result = Result(facts={"key": recipe.key}, packages=recipe.versions()).ended()
        except LeakbenchError as error:
            result = Result().ended(error)
    result.save(out / files.build(name))


def run(out: Path, *test_ids: str) -> None:
    from leakbench.plan.job import PART, Job
    from leakbench.workflow import runner

    fields = shelf.load(out, f"job/{test_ids[0].partition(PART)[0]}")
    first = fields["tests"][0]
    target = shelf.load(out, shelf.target_key(first.machine, first.change))
    job = Job(target, **fields).only(test_ids)
    if failure := _failure(out, job.recipes):
        runner.abandon(job.tests, failure, out)
    else:
        runner.run(job, out)


def hand_back(out: Path, name: str) -> None:
    from leakbench.workflow import ending

    target = shelf.load(out, shelf.target_key(name))
    write_atomic(out / files.handed_back(name), ending.hand_back(target) if target.borrowed else "")


def analyse(out: Path) -> None:
    from leakbench.analysis.summarise import analyse

    with machine(alone=False):
        analyse(out)


def report(out: Path) -> None:
    from leakbench.report.folders import write_report
    from leakbench.results.plan import REPORT

    with machine(alone=False):
        write_report([out], out / REPORT)


def _exit_with(pid: int) -> None:
    """Snakemake cannot stop us once it is killed, and QEMU ends only when we do."""
    descriptor = os.pidfd_open(pid)

    def watch() -> None:
        select.select([descriptor], [], [])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--out", type=Path, required=True)
    steps = ["packages", "build", "run", "hand_back", "analyse", "report"]
    parser.add_argument("step", choices=steps)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    if parent := os.environ.pop(PARENT, None):
        _exit_with(int(parent))
    try:
        globals()[arguments.step](arguments.out.resolve(), *arguments.names)
    except LeakbenchError as error:
        sys.exit(f"leakbench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
