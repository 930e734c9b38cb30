# SPDX-License-Identifier: MIT
"""Programs on the rtl or its twin outside a plan, where patches, sizes and timing can vary."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from leakbench.build import programs, rocket
from leakbench.build.recipe import Recipe
from leakbench.catalog.index import Catalog
from leakbench.catalog.manifests import Workload
from leakbench.hosts import settings
from leakbench.hosts.base import Host
from leakbench.hosts.rtl import builds, host
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target
from leakbench.plan import workloads
from leakbench.plan.jobs import defense_trees

HERE = Path(__file__).with_name("rtl")
CATALOG = Catalog()
TIMEOUT = 1000


def compiled(source: Path) -> Recipe:
    script = f"""mkdir -p /run/out{programs.BIN}
{builds.ARCH.cc} -O2 -D_GNU_SOURCE -static /run/in/main.c -o /run/out{programs.BIN}/{source.stem}
"""
    return Recipe(f"{source.stem}-rtl", script, {"main.c": source}, builds.ARCH.compiler_packages)


def altered(changes: Mapping[str, str], folder: Path) -> list[Path]:
    """FASe's patch, with parts of its lines replaced."""
    text = rocket.fase().read_text()
    for old, new in changes.items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    (folder / "altered.patch").write_text(text)
    return [folder / "altered.patch"]


@contextmanager
def started(
    trees: Sequence[Recipe],
    *,
    patches: Sequence[Path] | None = None,
    boot: Sequence[str] = (),
    seed: int = 1,
) -> Iterator[tuple[Host, Path]]:
    """A core, with FASe unless `patches` say otherwise, and its log."""
    runtime = host.runtime([rocket.fase()] if patches is None else patches)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        with host.RtlHost(runtime, seed=seed, console=log, boot=boot) as core:
            core.install([tree.ensure() for tree in trees])
            yield core, log


def output(machine: Host, script: str) -> str:
    done = machine.run(settings.ENVIRONMENT + script, timeout=TIMEOUT, measure=True)
    settings.require_success(done, script.splitlines()[-1])
    return done.stdout.decode()


def call(module: Path, numbers: Sequence[int], patches: Sequence[Path] | None = None) -> list[int]:
    """The answers of the module with that source."""
    trees = [compiled(HERE / "call.c"), builds.modules(module.parent)]
    script = f"insmod {programs.LIB}/modules/{module.stem}.ko\n"
    script += f"call /proc/{module.stem} {' '.join(map(str, numbers))}"
    with started(trees, patches=patches) as (core, _):
        return [int(line) for line in output(core, script).split()]


def resized(name: str, victim: str | None = None, **sizes: object) -> Workload:
    """Statically linked, and with the same sizes on every machine."""
    workload = CATALOG.workloads[name]
    env = workload.env | workload.sizes["modelled"] | {k: str(v) for k, v in sizes.items()}
    static = {k: v.model_copy(update={"dynamic": False}) for k, v in workload.programs.items()}
    changes = {"env": env, "sizes": {}, "programs": static, "guest_packages": []}
    return workload.model_copy(update=changes | {"victim": victim or workload.victim})


def trees_of(target: Target, workload: Workload, setup: Setup) -> list[Recipe]:
    victim = CATALOG.victims.get(workload.victim or "")
    own = workloads.trees(target, workload, victim, Setup(), setup, turns=False)
    return [*defense_trees(target, setup), *own]


def cycles(
    machine: Host, target: Target, workload: Workload, benchmark: str, setup: Setup
) -> Mapping[str, float]:
    """Of each metric that the benchmark prints. Both machines run at 100 MHz."""
    per_unit = {"ns": 0.1, "us": 100, "ms": 100_000}
    printed = output(machine, workloads.script(target, workload, benchmark, setup))
    lines = (line.split() for line in printed.splitlines() if line.startswith("metric "))
    return {name: float(value) * per_unit[unit] for _, name, value, unit, *_ in lines}
