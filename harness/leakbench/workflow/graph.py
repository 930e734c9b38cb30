# SPDX-License-Identifier: MIT
"""The plan as the Snakefile sees it: each rule's files and resources. Making it writes nothing."""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from leakbench import paths
from leakbench.catalog import reader
from leakbench.errors import BadInput, LeakbenchError, notice
from leakbench.hosts.lab import hostfile, owner
from leakbench.plan import planner
from leakbench.plan.job import PART
from leakbench.plan.request import Request
from leakbench.plan.work import Work
from leakbench.results.plan import REPORT, SUMMARY
from leakbench.results.raw import FILES, RawFiles
from leakbench.results.summary import Summary
from leakbench.workflow import ending, files, steps
from leakbench.workflow.edition import Edition
from leakbench.workflow.order import rule_of

_HELD_UNTIL_EXIT = ExitStack()


@contextmanager
def _one_message() -> Iterator[None]:
    """Snakemake would bury an exception in a traceback."""
    try:
        yield
    except LeakbenchError as error:
        notice(str(error))
        os._exit(error.exit_status)


def _plan(config: Mapping[str, object]) -> Edition:
    request = reader.validate(dict(config), Request, "--config")
    # Until the run starts, a typical host may stand in for one that cannot be asked.
    work = Work(planner.make(request, dry_run=True), Path(request.folder))
    for warning in work.warnings():
        notice(f"warning: {warning}")
    return Edition.of(work)


class Graph:
    def __init__(self, config: Mapping[str, object]) -> None:
        with _one_message():
            self.edition = Edition.inherited() or _plan(config)
            self.work, self.plan = self.edition.work, self.edition.work.plan
            out, here = self.work.out, Path.cwd()
            self._folder = out.relative_to(here) if out.is_relative_to(here) else out
            if re.search("[{}]", str(self._folder)):
                raise BadInput(f"out: {out} has a brace; give it as --directory, with out=.")
        # A cluster may start a job in another folder.
        os.environ["LEAKBENCH_CACHE"] = str(paths.cache())
        os.environ["LEAKBENCH_PATH"] = ":".join(map(str, paths.search_path()[1:]))
        os.environ["LEAKBENCH_HOSTS"] = str(hostfile.folder())
        os.environ.update(owner.environment() | self.edition.environment())
        # A submitted job makes its own Graph, so the parent is always on the step's node.
        os.environ[steps.PARENT] = str(os.getpid())
        self.step = shlex.join([sys.executable, "-m", steps.__name__, f"--out={self._folder}"])
        self.repeatable = all(target.repeatable for target in self.plan.targets.values())
        self.jobs = {job.tests[0].id: job for job in (*self.work.done, *self.work.left)}

    def path(self, name: str) -> str:
        return str(self._folder / name)

    def raw_files(self, *test_ids: str) -> list[str]:
        folders = (RawFiles(self._folder, test_id).folder for test_id in test_ids)
        return [str(folder / name) for folder in folders for name in FILES]

    def batches(self) -> dict[str, tuple[list[str], str]]:
        """A rule for jobs of several tests: its name, the ends of their ids, its jobs' pattern."""
        alike: dict[tuple[str, ...], list[str]] = {}
        for job in self.jobs.values():
            if PART in job.tests[0].id:
                ends = (test.id.removeprefix(job.id) for test in job.tests)
                alike.setdefault((rule_of(job), *ends), []).append(re.escape(job.id))
        found: dict[str, tuple[list[str], str]] = {}
        for (rule, *endings), names in alike.items():
            while rule in found:
                rule += "_"
            found[rule] = (endings, "|".join(names))
        return found

    def results(self, host: str | None = None) -> list[str]:
        jobs = (job for job in self.jobs.values() if host in (None, job.target.name))
        return self.raw_files(*(test.id for job in jobs for test in job.tests))

    def handed_back(self) -> list[str]:
        hosts = {job.target.name for job in self.jobs.values() if job.target.remote}
        return [self.path(files.handed_back(name)) for name in sorted(hosts)]

    def start(self) -> None:
        with _one_message():
            for target in self.plan.targets.values():
                target.remember()
            _HELD_UNTIL_EXIT.enter_context(files.claim(self.work.out))
        ending.guard(self.plan, self.work.out)

    def store(self, log: str) -> None:
        with _one_message():
            self.edition.store()
        counts = f"{len(self.work.left)} jobs and {len(self.work.builds)} builds to do"
        Path(log).write_text("".join(f"{line}\n" for line in [counts, *self.work.warnings()]))

    def conclude(self) -> None:
        """After the report, so that a run with failed tests has one when it exits with 1."""
        out = self.work.out
        with _one_message():
            for reason in files.not_handed_back(out).values():
                raise LeakbenchError(reason)
            if failures := _failures(out):
                raise LeakbenchError(f"{failures} tests have no result; see {out / REPORT}")


def _failures(out: Path) -> int:
    return len(Summary.load(out / SUMMARY).failures) if (out / SUMMARY).exists() else 0
