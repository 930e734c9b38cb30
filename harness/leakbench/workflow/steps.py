# SPDX-License-Identifier: MIT
"""The commands behind the rules. They run in the results folder."""

import argparse
import os
import select
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from leakbench.errors import LeakbenchError, Unsupported
from leakbench.storage import machine, write_atomic

if TYPE_CHECKING:
    from leakbench.plan.request import Request

_UNSUPPORTED = "unsupported: "

# Each step imports what it needs itself: there are many steps, and pandas is slow to load.


def _request(out: Path) -> "Request":
    from leakbench.plan.request import Request
    from leakbench.workflow import stamps

    stored = Request.model_validate_json((out / stamps.REQUEST).read_bytes())
    return stored.model_copy(update={"out": str(out)})


def changed(name: str) -> LeakbenchError:
    return LeakbenchError(f"the sources of {name} changed during the run; run leakbench again")


def build(out: Path, key: str, job_id: str = "") -> None:
    """`job_id` is a job that needs it, to spare planning the others."""
    from leakbench.plan import planner
    from leakbench.workflow import stamps

    job = planner.find_job(_request(out), job_id) if job_id else None
    recipe = (job.builds if job else planner.make(_request(out)).recipes).get(key)
    if recipe is None:
        raise changed(key)
    failure = stamps.failure(out, recipe.dependencies())
    if not failure:
        try:
            recipe.ensure()
        except LeakbenchError as error:
            failure = _UNSUPPORTED * isinstance(error, Unsupported) + str(error)
    write_atomic(out / stamps.build(key), failure)


def run(out: Path, job_id: str) -> None:
    from leakbench.plan import planner
    from leakbench.workflow import stamps
    from leakbench.workflow.runner import Runner

    request = _request(out)
    job = planner.find_job(request, job_id)
    if job is None:
        raise changed(job_id)
    runner = Runner(job, out, request.timeout)
    if failure := stamps.failure(out, job.recipes):
        kind = Unsupported if failure.startswith(_UNSUPPORTED) else LeakbenchError
        runner.abandon(kind(failure.removeprefix(_UNSUPPORTED)))
    else:
        runner.run()
    write_atomic(out / stamps.job(job_id), "")


def hand_back(out: Path, name: str) -> None:
    from leakbench.plan import planner
    from leakbench.workflow import ending, stamps

    failure = ending.hand_back(planner.make(_request(out)).targets[name])
    write_atomic(out / stamps.handed_back(name), failure)


def analyse(out: Path) -> None:
    from leakbench.analysis.summarise import analyse

    with machine(alone=False):
        analyse(out)


def report(out: Path) -> None:
    from leakbench.report.folders import write_report
    from leakbench.results.plan import REPORT

    with machine(alone=False):
        write_report([out], out / REPORT)


def check(out: Path) -> None:
    from leakbench.results.plan import REPORT, SUMMARY
    from leakbench.results.summary import Summary
    from leakbench.workflow import stamps

    for reason in stamps.not_handed_back(out).values():
        raise LeakbenchError(reason)
    if failures := Summary.load(out / SUMMARY).failures:
        raise LeakbenchError(f"{len(failures)} tests have no result; see {out / REPORT}")
    write_atomic(out / stamps.COMPLETE, "")


def _exit_with(pid: int) -> None:
    """Snakemake cannot stop us once it is killed, and QEMU ends only when we do."""
    descriptor = os.pidfd_open(pid)

    def watch() -> None:
        select.select([descriptor], [], [])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--parent", type=int)
    parser.add_argument("step", choices=["build", "run", "hand_back", "analyse", "report", "check"])
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    if arguments.parent:
        _exit_with(arguments.parent)
    try:
        globals()[arguments.step](Path.cwd(), *arguments.names)
    except LeakbenchError as error:
        sys.exit(f"leakbench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
