# SPDX-License-Identifier: MIT
"""The small files through which Snakemake sees what is done. Results never depend on them.

A step stamps even when it fails, so that the rest of the run goes on. `prepare` then takes back
the stamps of all that is unfinished, and the next run tries that again.
"""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from leakbench.build.recipe import Recipe
from leakbench.errors import BadInput
from leakbench.plan.planner import Plan
from leakbench.results.plan import PLAN
from leakbench.storage import locked, write_atomic
from leakbench.workflow.snapshot import Snapshot

FOLDER = ".workflow"
REQUEST = f"{FOLDER}/request.json"
COMPLETE = f"{FOLDER}/complete"


def build(key: str) -> str:
    return f"{FOLDER}/built/{key}"


def job(job_id: str) -> str:
    return f"{FOLDER}/ran/{job_id}"


def handed_back(host: str) -> str:
    return f"{FOLDER}/handed-back/{host}"


def present(out: Path) -> set[str]:
    """The stamps of builds and jobs."""
    folders = (folder for folder in (build(""), job("")) if (out / folder).is_dir())
    return {folder + each.name for folder in folders for each in os.scandir(out / folder)}


def failure(out: Path, recipes: Iterable[Recipe]) -> str:
    """Why one of `recipes` could not be built in this run, or nothing."""
    tried = (out / build(recipe.key) for recipe in recipes if not recipe.built)
    return next(filter(None, (stamp.read_text() for stamp in tried if stamp.exists())), "")


def not_handed_back(out: Path) -> dict[str, str]:
    """The hosts that could not be handed back, each with the reason."""
    said = {stamp.name: stamp.read_text() for stamp in out.glob(handed_back("*"))}
    return {name: reason for name, reason in said.items() if reason}


def claim(out: Path) -> AbstractContextManager[None]:
    """Keep other runs out of a results folder."""
    try:
        (out / FOLDER).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write to {out}: {error.strerror}; choose another --out") from None
    busy = f"another run is using {out}; wait for it, or choose another --out"
    return locked(out / FOLDER / "lock", busy=busy)


def at_rest(out: Path) -> AbstractContextManager[None]:
    """Keep runs out of a results folder while it is read. It may be a copy that none has used."""
    lock = out / FOLDER / "lock"
    busy = f"a run is using {out}; wait for it to end"
    return locked(lock, shared=True, busy=busy) if lock.exists() else nullcontext()


def prepare(plan: Plan, out: Path) -> None:
    write_atomic(out / REQUEST, plan.request.model_dump_json())
    plan.stored().save(out / PLAN)
    Snapshot(plan).save(out)
    unfinished = [job(each.id) for each in plan.pending_jobs(out)]
    unfinished += [build(each.key) for each in plan.pending_recipes(out)]
    unfinished += [handed_back(target.name) for target in plan.pending_setups(out)]
    unfinished += [handed_back(name) for name in not_handed_back(out)]
    for stamp in unfinished:
        (out / stamp).unlink(missing_ok=True)
