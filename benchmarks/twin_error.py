# SPDX-License-Identifier: MIT
"""A twin of this machine against the machine itself, on whole programs and on defenses' costs."""

import argparse
import os
import subprocess
import sys
from itertools import product
from pathlib import Path

from scipy.stats import spearmanr

from leakbench.build import programs
from leakbench.catalog.index import Catalog
from leakbench.errors import LeakbenchError
from leakbench.hosts import settings
from leakbench.hosts.local.target import LocalTarget
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target
from leakbench.hosts.twin.target import TwinTarget
from leakbench.plan import workloads
from leakbench.plan.jobs import defense_trees
from leakbench.results.inside import read_summary
from leakbench.results.twin_error import AgainstSilicon, BothWays

NAME = "probed"
PROJECT = Path(__file__).with_name("silicon")
# Spread over a minute, since a neighbour can slow this machine for seconds on end.
PASSES = 5
# By workload, each defense with its baseline.
COSTS = {
    "crypto": dict.fromkeys(["lfence", "unoptimised", "stack-protector"], "none")
    | {"slh": "slh:unused", "zebrafix": "zebrafix:unused"},
    "aes-encrypt": {"lfence": "none"},
}
# These would count a primitive twice.
REPEATS = ("base64-encode", "chacha20-decrypt")
Pairs = dict[str, BothWays]


def command(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "leakbench", *map(str, words)], stdout=sys.stderr)


def probed(out: Path) -> Catalog:
    """With a twin of this machine. One from an earlier run is kept."""
    file = out / f"platforms/twin/machines/{NAME}.yaml"
    if not file.exists():
        command("probe", "--machine-file", file)
    if not file.exists():
        raise LeakbenchError("the probe wrote no machine file")
    os.environ["LEAKBENCH_PATH"] = f"{out}:{PROJECT}"
    return Catalog()


def run_programs(catalog: Catalog, target: Target, out: Path) -> tuple[dict[str, float], set[str]]:
    """Each program's fastest time, and the hashes of their outputs."""
    workload = catalog.workloads["debian-programs"]
    recipes = [*defense_trees(target, Setup()), *programs.workload(target.arch, workload)]
    trees = [recipe.ensure() for recipe in (*recipes, programs.stopwatch(target.arch))]
    script = settings.ENVIRONMENT + workloads.script(target, workload, "all", Setup())
    times: dict[str, float] = {}
    outputs = set()
    with target.host(Setup(), seed=1, console=out / "console.log") as host:
        host.install(trees)
        for _ in range(1 if target.repeatable else PASSES):
            done = host.run(script, timeout=3600, measure=True)
            settings.require_success(done, workload.name)
            for kind, name, value, _unit in map(str.split, done.stdout.decode().splitlines()):
                if kind == "metric":
                    times[name] = min(float(value), times.get(name, float(value)))
                else:
                    outputs.add(f"{name} {value}")
    return times, outputs


def compare_programs(catalog: Catalog, out: Path) -> Pairs:
    twin = TwinTarget(catalog.machines[NAME], catalog.defenses.values())
    measured, real_outputs = run_programs(catalog, LocalTarget(), out)
    modelled, outputs = run_programs(catalog, twin, out)
    if outputs != real_outputs:
        raise LeakbenchError(f"these outputs differ: {sorted(outputs ^ real_outputs)}")
    print("| Program | Measured, ms | Modelled, ms | Error |\n|---|---|---|---|")
    for name, time in measured.items():
        its = modelled[name]
        print(f"| `{name}` | {time * 1000:.1f} | {its * 1000:.1f} | {its / time - 1:+.0%} |")
    return {
        name: BothWays(measured=time, modelled=modelled[name]) for name, time in measured.items()
    }


def costs_on(machine: str, out: Path) -> dict[str, float]:
    """A busy neighbour changes a cost, so each comes from the pass with the fastest baseline."""
    found: dict[str, list[tuple[float, float]]] = {}
    for seed, workload in product(range(1 if machine == NAME else PASSES), COSTS):
        folder, baselines = out / f"{workload}-{machine}-{seed}", COSTS[workload]
        chosen = [f"--workload={workload}", *(f"--defense={name}" for name in baselines)]
        chosen += ["--repetitions=1", f"--seed={seed}", f"--machine={machine}"]
        command("run", *chosen, "--out", folder)
        for row in read_summary(folder).overhead:
            timed = row.unit == "ns" and baselines.get(row.defense) == row.baseline
            timed &= row.metric not in REPEATS
            if timed and not row.control and row.ratio and row.baseline_mean:
                name = f"{row.defense} {row.metric if workload == 'crypto' else workload}"
                found.setdefault(name, []).append((row.baseline_mean, row.ratio))
    return {name: min(passes)[1] for name, passes in found.items()}


def is_close(measured: float, modelled: float) -> bool:
    return abs(modelled - measured) <= max(abs(measured - 1) / 3, 0.03)


def compare_costs(out: Path) -> Pairs:
    measured, modelled = costs_on("local", out), costs_on(NAME, out)
    pairs = {name: (its, modelled[name]) for name, its in measured.items()}
    print("\n| Cost | Measured | Modelled | Close |\n|---|---|---|---|")
    for name, (real, twin) in sorted(pairs.items(), key=lambda item: item[1]):
        print(f"| {name} | {real:.2f} | {twin:.2f} | {'yes' if is_close(real, twin) else 'no'} |")
    print(f"\nClose: {sum(is_close(*pair) for pair in pairs.values())} of {len(pairs)}", end="; ")
    print(f"rank correlation {spearmanr(*zip(*pairs.values(), strict=True)).statistic:.2f}\n")
    return {name: BothWays(measured=real, modelled=twin) for name, (real, twin) in pairs.items()}


def main(out: Path, silicon: str | None) -> None:
    catalog = probed(out)
    found = AgainstSilicon(
        silicon=silicon or LocalTarget().info.description,
        programs=compare_programs(catalog, out),
        costs=compare_costs(out),
    )
    found.save(out / "error.json")
    error = found.summary()
    print(f"Programs: median error {error.median_time_error:.0%}", end="; ")
    print(f"worst factor {error.worst_time_factor:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results/fidelity"))
    parser.add_argument("--silicon", help="a name for this CPU, if its own says too little")
    arguments = parser.parse_args()
    try:
        main(arguments.out.resolve(), arguments.silicon)
    except LeakbenchError as error:
        sys.exit(str(error))
