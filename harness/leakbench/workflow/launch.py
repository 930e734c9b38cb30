# SPDX-License-Identifier: MIT
"""Starting Snakemake for a stored plan, and seeing that it ends with us."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from leakbench import paths
from leakbench.results.plan import REPORT

if TYPE_CHECKING:
    from leakbench.workflow.edition import Edition

LOG = "logs/snakemake.log"
NOTICES = "logs/notices.log"  # what the steps say as they run


@contextmanager
def snakemake(edition: "Edition") -> Iterator[subprocess.Popen[bytes]]:
    from leakbench.hosts.lab import owner

    out, platform = edition.work.out, edition.work.plan.request.platform
    line = ["setpriv", "--pdeathsig", "KILL", sys.executable, "-m", __name__]
    line += ["--profile", str(paths.shipped() / "platforms" / platform)]
    line += ["--snakefile", str(paths.shipped() / "workflows" / "Snakefile")]
    line += ["--workflow-profile", "none", "--directory", str(out)]
    (out / LOG).parent.mkdir(exist_ok=True)
    with (out / LOG).open("wb") as log, (out / NOTICES).open("wb") as notices:
        # Its own session keeps Ctrl-C from QEMU, where it would look like a failed test.
        process = subprocess.Popen(
            line,
            stdin=subprocess.DEVNULL,
            stdout=notices,
            stderr=log,
            env=os.environ
            | owner.environment()
            | edition.environment()
            | {"LEAKBENCH_CACHE": str(paths.cache())},
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def reached_report(process: subprocess.Popen[bytes], edition: "Edition") -> bool:
    """Whether the workflow succeeded, or failed only for what its report says."""
    report, started = edition.work.out / REPORT, edition.work.out / edition.file
    fresh = report.exists() and report.stat().st_mtime >= started.stat().st_mtime
    return not process.returncode or fresh


def complaint(out: Path) -> str:
    """Snakemake's or a step's last words, or else where to look."""
    for log in (LOG, NOTICES):
        for line in reversed((out / log).read_text(errors="replace").splitlines()):
            if line.startswith("leakbench: "):
                return line.removeprefix("leakbench: ")
    return f"see {out / LOG}"


def main() -> None:
    from snakemake.cli import args_to_api, parse_args

    parser, arguments = parse_args(sys.argv[1:])
    # The command line cannot say "no limit". Under one, each finished job leaves a timer that
    # keeps waking the scheduler, which takes a core from a long run.
    arguments.max_jobs_per_timespan = None
    sys.exit(int(not args_to_api(arguments, parser)))


if __name__ == "__main__":
    main()
