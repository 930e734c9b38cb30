# SPDX-License-Identifier: MIT
"""Starting Snakemake for a request, and seeing that it ends with us."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leakbench import paths
from leakbench.hosts.lab import owner
from leakbench.plan.request import Request
from leakbench.results.plan import REPORT
from leakbench.workflow import stamps

LOG = "logs/snakemake.log"


@contextmanager
def snakemake(request: Request, out: Path) -> Iterator[subprocess.Popen[bytes]]:
    profile = paths.shipped() / "platforms" / request.platform
    line = ["setpriv", "--pdeathsig", "KILL", sys.executable, "-m", "snakemake"]
    line += ["--profile", str(profile), "--workflow-profile", "none"]
    line += ["--snakefile", str(paths.shipped() / "workflows" / "Snakefile")]
    line += ["--configfile", str(out / stamps.REQUEST)]
    (out / LOG).parent.mkdir(exist_ok=True)
    with (out / LOG).open("wb") as log:
        # Its own session keeps Ctrl-C from QEMU, where it would look like a failed test.
        process = subprocess.Popen(
            line,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | owner.environment(),
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def reached_report(process: subprocess.Popen[bytes], out: Path) -> bool:
    """Whether the workflow succeeded, or failed only in its closing check of the results."""
    check = out / "logs" / "check.log"
    if not process.returncode:
        return True
    fresh = check.exists() and check.stat().st_mtime >= (out / stamps.REQUEST).stat().st_mtime
    return fresh and (out / REPORT).exists()


def complaint(out: Path) -> str:
    """The last words of the step that failed, or else where to look."""
    started = (out / stamps.REQUEST).stat().st_mtime
    for log in sorted((out / "logs").glob("*.log")):
        if log.stat().st_mtime >= started:
            for line in log.read_text(errors="replace").splitlines():
                if line.startswith("leakbench: "):
                    return line.removeprefix("leakbench: ")
    return f"see {out / LOG}"
