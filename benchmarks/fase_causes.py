# SPDX-License-Identifier: MIT
"""FASe's costs on the rtl, with one difference from the paper's set-up changed at a time."""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import rtl_core
from leakbench.build.recipe import Recipe
from leakbench.hosts.base import Host
from leakbench.hosts.rtl.target import RtlTarget
from leakbench.hosts.setup import Setup

# The paper sets a state bit or the flag as it writes a line's coherence state, so not on a hit.
WRITTEN = "(metaArb.io.in(2).valid || metaArb.io.in(3).valid)"
PAPERS_MARKING = {
    "s2_flush_valid || s2_access && s2_valid_hit": f"s2_flush_valid || {WRITTEN}",
    "s2_access && io.ptw.customCSRs.critical": f"{WRITTEN} && io.ptw.customCSRs.critical",
}
AT_ENTRY = ("none", "flush-naive:entry", "fase-llsf:entry")
CLSF = ("fase-clsf:unused", "fase-clsf:entry")
AT_SWITCH = ("none", "flush-naive", "fase-llsf")
PROCESS_KIB = (0, 4, 8, 16, 32, 64)


@dataclass(frozen=True)
class Change:
    piece_bytes: int = 1024
    shared_kib: int = 0
    boot: tuple[str, ...] = ()
    papers_marking: bool = False


EVERYWHERE = {
    "none": Change(),
    "the paper's marking": Change(papers_marking=True),
    "memory of 10 cycles": Change(boot=("memory_latency=10",)),
    "memory of 100 cycles": Change(boot=("memory_latency=100",)),
}
OF_CALLS = {
    "buffers of 16 KiB": Change(piece_bytes=16384),
    "calls of 20,000 cycles": Change(boot=("call_latency=20000",)),
}
OF_SWITCHES = {
    "4 KiB shared": Change(shared_kib=4),
    "8 KiB shared": Change(shared_kib=8),
    "8 KiB shared, and the paper's marking": Change(shared_kib=8, papers_marking=True),
}


@contextmanager
def changed(change: Change, setup: Setup, trees: Sequence[Recipe]) -> Iterator[Host]:
    with tempfile.TemporaryDirectory() as folder:
        patches = rtl_core.altered(PAPERS_MARKING, Path(folder)) if change.papers_marking else None
        boot = [*setup.boot, *change.boot]
        with rtl_core.started(trees, patches=patches, boot=boot) as (core, _):
            yield core


def program(name: str, benchmarks: Sequence[str], change: Change, setup: Setup) -> list[float]:
    target, workload = RtlTarget(), rtl_core.resized(name, PIECE_BYTES=change.piece_bytes)
    with changed(change, setup, rtl_core.trees_of(target, workload, setup)) as core:
        found = [rtl_core.cycles(core, target, workload, each, setup) for each in benchmarks]
    return [geometric_mean(cycles for each in found for cycles in each.values())]


def switches(change: Change, setup: Setup) -> list[float]:
    with changed(change, setup, [rtl_core.compiled(rtl_core.HERE / "handover.c")]) as core:
        lines = (f"handover {size} {change.shared_kib}" for size in PROCESS_KIB)
        return [float(rtl_core.output(core, line)) for line in lines]


def times(run: Callable[[Setup], list[float]], defenses: Sequence[str]) -> list[Sequence[float]]:
    """For each thing that `run` times, its time under each defense."""
    setups = [Setup.of(rtl_core.CATALOG.stack(defense, "")) for defense in defenses]
    with ThreadPoolExecutor(2) as pool:
        return list(zip(*pool.map(run, setups), strict=True))


def saving(base: float, naive: float, llsf: float) -> str:
    return f"{(naive - llsf) / (naive - base):.0%}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: object) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def ratios(name: str, change: Change, defenses: Sequence[str]) -> list[float]:
    """To the first of the defenses."""
    benchmarks = {"aes-stream": ["loop"]}.get(name, [*rtl_core.CATALOG.workloads[name].benchmarks])
    [(base, *others)] = times(partial(program, name, benchmarks, change), defenses)
    return [each / base for each in others]


def costs(name: str, changes: dict[str, Change], *, clsf: bool) -> None:
    heading(f"`{name}`, changed", "LLSF saves", "Naive", "LLSF", *["CLSF"] * clsf)
    for label, change in changes.items():
        found = ratios(name, change, AT_ENTRY) + (ratios(name, change, CLSF) if clsf else [])
        row(label, saving(1, *found[:2]), *(f"{each:.3f}" for each in found))
    if clsf:
        [idle] = ratios(name, Change(), ("none", "fase-clsf:entry-unmarked"))
        row("nothing marked", "", "", "", f"{idle:.3f}")


def savings() -> None:
    heading("LLSF's saving on a switch, changed", *(f"{size} KiB" for size in PROCESS_KIB))
    for label, change in (EVERYWHERE | OF_SWITCHES).items():
        row(label, *(saving(*each) for each in times(partial(switches, change), AT_SWITCH)))


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    savings()
    costs("aes-stream", EVERYWHERE | OF_CALLS, clsf=True)
    costs("embedded", EVERYWHERE, clsf=False)
