# SPDX-License-Identifier: MIT
"""From an edit of a user's victim to its verdict, and the peak memory of any one process."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from leakbench import paths

sys.path.append(str(paths.shipped() / "tests/libraries"))
from functions import CONSTANT_TIME, LEAKY

CHOSEN = ("bearssl-aes-big", "bearssl-aes-ct", "sodium-x25519", "bearssl-x25519")


def one_run(name: str, project: Path) -> tuple[float, int, str]:
    (LEAKY | CONSTANT_TIME)[name].write(name, project, edit=f"/* {time.time()} */")
    line = [sys.executable, "-m", "leakbench", "run", f"--victim={name}", "--out=out"]
    start = time.perf_counter()
    process = subprocess.Popen(
        line, cwd=project, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"leakbench run failed on {name}")
    rows = json.loads((project / "out/summary.json").read_text())["leakage"]
    verdicts = (f"{row['attack']} {row['verdict']}" for row in rows if "victim" in row["params"])
    return seconds, usage.ru_maxrss // 1024, ", ".join(verdicts)


if __name__ == "__main__":
    print("| Victim | Time | Largest process | Verdicts |\n|---|---|---|---|")
    for name in CHOSEN:
        # The first run fetches the library. Each measures its controls too.
        for _ in range(2):
            with tempfile.TemporaryDirectory() as folder:
                seconds, megabytes, verdicts = one_run(name, Path(folder))
        print(f"| `{name}` | {seconds:.0f} s | {megabytes} MB | {verdicts} |")
