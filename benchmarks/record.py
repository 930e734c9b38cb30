# SPDX-License-Identifier: MIT
"""Runs another benchmark, and stores what it prints with the machine that it ran on."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
STORED = HERE.parent / "results" / "reference" / "benchmarks"


def record(name: str, arguments: list[str]) -> None:
    line = [sys.executable, str(HERE / f"{name}.py"), *arguments]
    printed = subprocess.check_output(line, text=True).strip()
    print(printed)
    cpu = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    command = " ".join([f"benchmarks/{name}.py", *arguments])
    body = printed if "|---" in printed.replace(" ", "") else f"```\n{printed}\n```"
    STORED.mkdir(exist_ok=True)
    where = f"{os.cpu_count()} CPUs of {cpu[0] if cpu else os.uname().machine}"
    (STORED / f"{name}.md").write_text(f"# `{command}`\n\nOn {where}.\n\n{body}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    record(**vars(parser.parse_args()))
