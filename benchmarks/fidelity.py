# SPDX-License-Identifier: MIT
"""A twin of this machine against the machine itself, on loads and attacks that the probe lacks."""

import argparse
import statistics
import sys
from pathlib import Path

import leakbench
from leakbench import paths
from leakbench.build.programs import BIN, CFLAGS
from leakbench.build.recipe import Recipe
from leakbench.catalog.index import Catalog
from leakbench.errors import LeakbenchError
from leakbench.hosts import settings
from leakbench.hosts.local.target import LocalTarget
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target
from leakbench.hosts.twin.target import TwinTarget
from leakbench.plan.jobs import defense_trees
from twin_error import NAME, command, probed

RUNS = 5  # on silicon; the twin is deterministic
Times = dict[tuple[str, int], float]


def program(target: Target) -> Recipe:
    script = f"""mkdir -p /run/out{BIN} && cd /run/in
{target.arch.cc} {CFLAGS} -static -Ilib -Iprobe held_out.c probe/buffer.c lib/shuffle.c -lm \\
    -o /run/out{BIN}/held-out"""
    inputs = {
        "held_out.c": Path(__file__).with_name("guest") / "held_out.c",
        "lib": paths.shipped() / "attacks/lib",
        "probe": paths.shipped() / "platforms/probe",
    }
    return Recipe("held-out", script, inputs, target.arch.compiler_packages)


def times(target: Target, out: Path) -> Times:
    trees = [tree.ensure() for tree in (*defense_trees(target, Setup()), program(target))]
    seen: dict[tuple[str, int], list[float]] = {}
    with target.host(Setup(), seed=1, console=out / "console.log") as host:
        host.install(trees)
        for _ in range(1 if target.repeatable else RUNS):
            done = host.run(f"{settings.ENVIRONMENT}held-out", timeout=1800, measure=True)
            settings.require_success(done, "held-out")
            for work, size, time in map(str.split, done.stdout.decode().splitlines()):
                seen.setdefault((work, int(size)), []).append(float(time))
    return {key: statistics.median(values) for key, values in seen.items()}


def show_times(silicon: Times, twin: Times) -> None:
    print("| ns a load | silicon | twin | error |\n|---|---|---|---|")
    errors = {key: twin[key] / time - 1 for key, time in silicon.items()}
    for (work, size), error in errors.items():
        cells = f"{silicon[work, size]:.1f} | {twin[work, size]:.1f} | {error:+.0%}"
        print(f"| {work} {size or ''} | {cells} |")
    for works in (("chase",), ("stride",), ("shuffled", "chains")):
        median = statistics.median(abs(its) for key, its in errors.items() if key[0] in works)
        print(f"| median error: {' and '.join(works)} | | | {median:.0%} |")
    worth = (f"{of['shuffled', 0] / of['in-order', 0]:.1f}" for of in (silicon, twin))
    print(f"| shuffled over in-order | {' | '.join(worth)} | |")


def show_verdicts(catalog: Catalog, out: Path) -> None:
    local = LocalTarget()
    attacks = [
        f"--attack={name}"
        for name, attack in catalog.attacks.items()
        if not attack.modelled and not local.obstacle(Setup(), [attack])
    ]
    found = []
    for machine in ("local", NAME):
        command("run", *attacks, "--defense=none", f"--machine={machine}", "--out", out / machine)
        rows = leakbench.load(out / machine).leakage.drop_duplicates("attack").set_index("attack")
        found.append(rows.verdict)
    print("\n| Undefended | silicon | twin |\n|---|---|---|")
    for attack, verdict in found[0].items():
        print(f"| `{attack}` | {verdict} | {found[1][str(attack)]} |")


def main(out: Path) -> None:
    catalog = probed(out)
    twin = TwinTarget(catalog.machines[NAME], catalog.defenses.values())
    show_times(times(LocalTarget(), out), times(twin, out))
    show_verdicts(catalog, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results/fidelity"))
    try:
        main(parser.parse_args().out.resolve())
    except LeakbenchError as error:
        sys.exit(str(error))
