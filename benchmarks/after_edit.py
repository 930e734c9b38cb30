# SPDX-License-Identifier: MIT
"""From an edit of one source file of a defense to its verdict, in a copy of the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from leakbench import paths

COPIED = ("attacks", "defenses", "experiments", "harness", "platforms", "workflows", "workloads")
# By the claim that gives the verdict, the file under defenses/ to edit.
EDITS = {
    "prefence-shin": "kernel/prefence/patches/0001-*",
    "flushblocker-spectre": "kernel/flushblocker/patches/0004-*",
    "catalyst-square-multiply": "kernel/catalyst/patches/0002-*",
    "fase-llsf": "kernel/fase/patches/0001-*",
    "zebrafix-ciphertext": "compiler/zebrafix/pass/fresh.cpp",
}
# The opening comment of a C file, in a patch or by itself.
COMMENT = re.compile(r"^\+?// SPDX-.*", re.MULTILINE)


def seconds_to_verdict(copy: Path, claim: str) -> float:
    line = [sys.executable, "-m", "leakbench", "run", "--claim", claim, "--out", claim]
    line += ["--machine", "comet-lake"] * claim.startswith("prefence")
    environment = os.environ | {"PYTHONPATH": str(copy / "harness")}
    start = time.perf_counter()
    done = subprocess.run(line, cwd=copy, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start


def show(copy: Path, claim: str) -> None:
    (file,) = (copy / "defenses").glob(EDITS[claim])
    original = file.read_text()
    seconds_to_verdict(copy, claim)
    # With the time in it, no cache can have seen this text.
    edited, count = COMMENT.subn(rf"\g<0> {time.time_ns()}", original, count=1)
    if not count:
        sys.exit(f"{file.name} has no comment to edit")
    file.write_text(edited)
    print(f"| `{claim}` | {seconds_to_verdict(copy, claim):.0f} s |", flush=True)
    file.write_text(original)


if __name__ == "__main__":
    print("| Claim | From an edit to its verdict |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in COPIED:
            shutil.copytree(paths.shipped() / name, Path(folder, name), symlinks=True)
        for each in sys.argv[1:] or EDITS:
            show(Path(folder), each)
