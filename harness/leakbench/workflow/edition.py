# SPDX-License-Identifier: MIT
"""Whether a results folder has the plan as it is now, and storing it there."""

import hashlib
import os
import uuid
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path

from leakbench.errors import LeakbenchError
from leakbench.plan.work import Work
from leakbench.results.plan import PLAN
from leakbench.results.raw import RawFiles
from leakbench.results.sources import RECORD
from leakbench.storage import write_atomic
from leakbench.workflow import files, shelf
from leakbench.workflow.copies import Copies

# Through it, a Snakemake that we start, or that a cluster does, finds the plan ready made.
_VARIABLE = "LEAKBENCH_PLAN"


@dataclass(frozen=True)
class Edition:
    """Snakemake sees a missing file, but not a failed or a damaged one.

    So whenever there is work left, the plan's rule gets a new output, and that work depends on it.
    """

    work: Work
    sources: Copies
    digest: str
    number: int
    token: str

    @classmethod
    def of(cls, work: Work) -> "Edition":
        sources = Copies(work.plan)
        stored = work.plan.stored().model_dump_json() + sources.sources.model_dump_json()
        digest = hashlib.sha256(stored.encode()).hexdigest()
        numbers = (file.suffix[1:] for file in work.out.glob(files.edition("*")))
        latest = max(map(int, filter(str.isdigit, numbers)), default=0)
        edition = cls(work, sources, digest, latest, uuid.uuid4().hex)
        if edition.is_stored() and not _unsettled(work):
            return edition
        return replace(edition, number=latest + 1)

    @classmethod
    def inherited(cls) -> "Edition | None":
        token, _, out = os.environ.get(_VARIABLE, "").partition(" ")
        with suppress(LeakbenchError):
            if token and shelf.load(Path(out), "token") == token:
                found: Edition = shelf.load(Path(out), "edition")
                return found
        return None

    @property
    def file(self) -> str:
        return files.edition(self.number)

    def environment(self) -> dict[str, str]:
        return {_VARIABLE: f"{self.token} {self.work.out}"}

    def is_stored(self) -> bool:
        out = self.work.out
        with suppress(OSError, LeakbenchError):
            digests = {(out / self.file).read_text(), shelf.load(out, "digest")}
            return digests == {self.digest} and (out / RECORD).exists() and (out / PLAN).exists()
        return False

    def store(self) -> None:
        plan, out = self.work.plan, self.work.out
        objects: dict[str, object] = {"edition": self, "token": self.token, "digest": self.digest}
        objects |= {f"build/{name}": recipe for name, recipe in plan.recipes.items()}
        targets = (job.target for job in plan.planned)
        objects |= {shelf.target_key(each.name, each.change): each for each in targets}
        for job in plan.jobs.values():
            # Less its target, which is large and serves many.
            names = {field.name for field in fields(job)} - {"target"}
            objects[f"job/{job.id}"] = {name: getattr(job, name) for name in names}
        shelf.save(out, objects)
        if self.is_stored():
            return
        self._supersede()
        for host in files.not_handed_back(out):
            (out / files.handed_back(host)).unlink()
        plan.stored().save(out / PLAN)
        self.sources.save(out)
        write_atomic(out / self.file, self.digest)
        for earlier in set(out.glob(files.edition("*"))) - {out / self.file}:
            earlier.unlink()

    def _supersede(self) -> None:
        for raw in (RawFiles(self.work.out, name) for name in self.work.outdated):
            if raw.folder.exists():
                place = self.work.out / "superseded" / str(self.number)
                place.mkdir(parents=True, exist_ok=True)
                raw.folder.rename(place / raw.folder.name)


def _unsettled(work: Work) -> bool:
    borrowed = any(target.borrowed for target in work.plan.targets.values())
    return bool(work.left or borrowed or files.not_handed_back(work.out))
