# SPDX-License-Identifier: MIT
"""The twin `rocket` against Rocket's RTL: its latencies by probes, and then whole programs."""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rtl_core
from leakbench.catalog.manifests import Benchmark, Workload
from leakbench.hosts.rtl.target import RtlTarget
from leakbench.hosts.setup import Setup
from leakbench.plan.targets import twin
from leakbench.results.twin_error import AgainstSilicon, BothWays
from rtl_core import CATALOG, resized

TWIN = "rocket"
REPEATS, LINES = 64, 512
# Buffers hold a whole file, since a system call is Linux's on the twin and not on the rtl.
WHOLE = {"PIECE_BYTES": 2**18}
# Ed25519 would be timed for 100 million cycles.
PRIMITIVES = Benchmark(run="for name in sha512 chacha20 base64-decode; do $name time 1024; done")
PROGRAMS = [
    *((resized("embedded", **WHOLE), name) for name in CATALOG.workloads["embedded"].benchmarks),
    (resized("crypto").model_copy(update={"benchmarks": {"time": PRIMITIVES}}), "time"),
    (resized("aes-encrypt", CALLS=1000), "call"),
    (resized("gf2m-square", CALLS=10000), "call"),
    (resized("modexp", "gnupg-modexp"), "call"),
    (resized("modexp", "tommath-modexp"), "call"),
]


def latencies() -> dict[str, int]:
    """By the names of the machine file, where an instruction's own cycle comes on top of a cost."""
    module = rtl_core.HERE / "module" / "leakbench_latencies.c"
    counter, register, hit, clean, dirty, *flushes = rtl_core.call(module, range(8))
    found = {
        "cost.counter_read": counter / REPEATS - 1,
        "cost.register_access": register / REPEATS - 1,
        "l1d.latency": hit / REPEATS,
        "memory.latency": clean / REPEATS,
        "memory.writeback": (dirty - clean) / REPEATS,
        "fase.visit": flushes[0] / LINES,
        "fase.writeback": (flushes[2] - flushes[1]) / LINES,
    }
    return {name: round(cycles) for name, cycles in found.items()}


def both_ways(workload: Workload, benchmark: str) -> dict[str, BothWays]:
    rtl, model, setup = RtlTarget(), twin(CATALOG, TWIN), Setup()
    with rtl_core.started(rtl_core.trees_of(rtl, workload, setup)) as (core, _):
        real = rtl_core.cycles(core, rtl, workload, benchmark, setup)
    trees = [tree.ensure() for tree in rtl_core.trees_of(model, workload, setup)]
    with (
        tempfile.TemporaryDirectory() as folder,
        model.host(setup, seed=1, console=Path(folder) / "console") as machine,
    ):
        machine.install(trees)
        ours = rtl_core.cycles(machine, model, workload, benchmark, setup)
    whole = workload.victim or workload.name
    return {
        whole if name == "call" else name: BothWays(measured=its, modelled=ours[name])
        for name, its in real.items()
    }


def compare() -> AgainstSilicon:
    with ThreadPoolExecutor(2) as pool:
        parts = pool.map(both_ways, *zip(*PROGRAMS, strict=True))
        found = {name: each for part in parts for name, each in part.items()}
    return AgainstSilicon(silicon="Rocket's RTL", twin=TWIN, programs=found)


def main(out: Path) -> None:
    given = CATALOG.machines[TWIN].parameters()
    print("| Parameter | On the RTL | In the twin's file |\n|---|---|---|")
    for name, cycles in latencies().items():
        print(f"| `{name}` | {cycles} | {given.get(name)} |")
    found = compare()
    print("\n| Program | RTL, cycles | Twin | Error |\n|---|---|---|---|")
    for name, each in found.programs.items():
        error = each.modelled / each.measured - 1
        print(f"| `{name}` | {each.measured:,.0f} | {each.modelled:,.0f} | {error:+.0%} |")
    print(f"\nMedian error: {found.summary().median_time_error:.1%}")
    found.save(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results/fidelity/error-rocket.json"))
    main(parser.parse_args().out)
