# SPDX-License-Identifier: MIT
"""FASe's costs on the rtl, with one difference from the paper's set-up changed at a time."""

import argparse
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import rtl_core
from leakbench.hosts.rtl.target import RtlTarget
from leakbench.hosts.setup import Setup

ANY_ACCESS = "when (s2_access && io.ptw.customCSRs.critical)"
CHANGED_STATE = "when (s2_access && (!s2_hit || s2_update_meta) && io.ptw.customCSRs.critical)"
DEFENSES = ("none", "flush-naive:entry", "fase-llsf:entry", "fase-clsf:entry")


@dataclass(frozen=True)
class Change:
    piece_bytes: int = 1024
    boot: tuple[str, ...] = ()
    papers_flag: bool = False


CHANGES = {
    "none": Change(),
    "the paper's flag": Change(papers_flag=True),
    "buffers of 4 KiB": Change(piece_bytes=4096),
    "buffers of 16 KiB": Change(piece_bytes=16384),
    "calls of 20,000 cycles": Change(boot=("call_latency=20000",)),
    "memory of 10 cycles": Change(boot=("memory_latency=10",)),
    "memory of 100 cycles": Change(boot=("memory_latency=100",)),
}


def time(name: str, benchmarks: Sequence[str], change: Change, defense: str) -> float:
    target, setup = RtlTarget(), Setup.of(rtl_core.CATALOG.stack(defense, ""))
    workload = rtl_core.resized(name, PIECE_BYTES=change.piece_bytes)
    trees, boot = rtl_core.trees_of(target, workload, setup), [*setup.boot, *change.boot]
    with tempfile.TemporaryDirectory() as folder:
        patches = None
        if change.papers_flag:
            patches = rtl_core.altered(ANY_ACCESS, CHANGED_STATE, Path(folder))
        with rtl_core.started(trees, patches=patches, boot=boot) as (core, _):
            found = [rtl_core.cycles(core, target, workload, each, setup) for each in benchmarks]
    return geometric_mean(cycles for each in found for cycles in each.values())


def table(name: str, benchmarks: Sequence[str], defenses: Sequence[str]) -> None:
    print(f"\n| `{name}`, changed | {' | '.join(defenses[1:])} | LLSF saves |")
    print("|---" * (len(defenses) + 1) + "|")
    for label, change in CHANGES.items():
        if change.papers_flag and len(defenses) < len(DEFENSES):
            continue
        with ThreadPoolExecutor(2) as pool:
            base, *times = pool.map(partial(time, name, benchmarks, change), defenses)
        ratios = " | ".join(f"{each / base:.3f}" for each in times)
        saving = (times[0] - times[1]) / (times[0] - base)
        print(f"| {label} | {ratios} | {saving:.0%} |", flush=True)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    table("aes-stream", ["loop"], DEFENSES)
    table("embedded", [*rtl_core.CATALOG.workloads["embedded"].benchmarks], DEFENSES[:3])
