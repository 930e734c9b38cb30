# SPDX-License-Identifier: MIT
"""A twin of this machine against the machine itself, on work that the probe does not do."""

import argparse
import os
import statistics
import subprocess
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

NAME = "probed"
RUNS = 5  # on silicon; the twin is deterministic
Times = dict[tuple[str, int], float]


def command(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "leakbench", *map(str, words)], stdout=sys.stderr)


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


def show_times(silicon: Times, twins: dict[str, Times]) -> None:
    def errors(twin: Times, works: tuple[str, ...]) -> str:
        each = (abs(twin[key] / time - 1) for key, time in silicon.items() if key[0] in works)
        return f"{statistics.median(each):.0%}"

    def worth(of: Times) -> str:
        return f"{of['shuffled', 0] / of['in-order', 0]:.1f}"

    print(f"| ns a load | silicon | {' | '.join(twins)} |\n|---|---|{'---|' * len(twins)}")
    for (work, size), time in silicon.items():
        cells = (f"{t[work, size]:.1f} ({t[work, size] / time - 1:+.0%})" for t in twins.values())
        print(f"| {work} {size or ''} | {time:.1f} | {' | '.join(cells)} |")
    for works in (("chase",), ("stride",), ("chase", "stride"), ("shuffled", "chains")):
        cells = (errors(twin, works) for twin in twins.values())
        print(f"| median error: {' and '.join(works)} | | {' | '.join(cells)} |")
    print(f"| shuffled over in-order | {' | '.join(map(worth, [silicon, *twins.values()]))} |")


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
    file = out / f"platforms/twin/machines/{NAME}.yaml"
    if not file.exists():
        command("probe", "--machine-file", file)
    if not file.exists():
        raise LeakbenchError("the probe wrote no machine file")
    os.environ["LEAKBENCH_PATH"] = str(out)
    catalog = Catalog()
    machines = {"twin": catalog.machines[NAME]}
    if speculation := machines["twin"].speculation:
        serial = {"speculation": speculation.model_copy(update={"overlap": None})}
        machines["twin without overlap"] = machines["twin"].model_copy(update=serial)
    silicon = times(LocalTarget(), out)
    defenses = catalog.defenses.values()
    show_times(silicon, {k: times(TwinTarget(v, defenses), out) for k, v in machines.items()})
    show_verdicts(catalog, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results/fidelity"))
    try:
        main(parser.parse_args().out.resolve())
    except LeakbenchError as error:
        sys.exit(str(error))
