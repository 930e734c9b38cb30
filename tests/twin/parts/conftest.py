# SPDX-License-Identifier: MIT
import subprocess
from pathlib import Path

import pytest

from leakbench.build import root
from leakbench.build.recipe import Recipe
from leakbench.catalog import fitting
from leakbench.catalog.index import Catalog
from leakbench.catalog.overlay import overlaid
from leakbench.hosts.twin import builds, qemu

QUIET = {"next_line": False, "adjacent": False, "stride": {"entries": 0}, "stream": None}

LRU = {level: {"replacement": "lru"} for level in ("l1d", "l2", "llc")}


@pytest.fixture(scope="session")
def replay():
    """Runs operations through the model of a changed `comet-lake` that has no prefetchers."""
    cc, tools = f"gcc {builds.CFLAGS} -O1", ("gcc", "libc6-dev")
    model = {"model": builds.sources() / "model"}
    script = f"cd /run/out; {cc} -DWATCHED=-1u -I/run/in -c /run/in/model/*.c /run/in/replay.c"
    core = Recipe(
        "twin-replay-core",
        script,
        model | {"replay.c": Path(__file__).with_name("replay.c")},
        tools,
    )

    def run(overlay, operations, cpus=1, seed=1):
        base = overlaid(Catalog().machines["comet-lake"], LRU, "test")
        machine = overlaid(base, {"prefetch": QUIET, "threads_per_core": 1, **overlay}, "test")
        fitted = {each.socket: each.part for each in fitting.fitted(machine)}
        compiled, inputs = builds.compile_parts(fitted, cc)
        script = f"{compiled}\n{cc} core/*.o /tmp/part-*.o -o /run/out/replay"
        built = Recipe("twin-replay", script, inputs | model | {"core": core}, tools).ensure()
        arguments = qemu.plugin_arguments(machine, cpus=cpus, seed=seed).split(",")
        done = subprocess.run(
            root.command(["/run/built/replay", *arguments], read={"/run/built": built}),
            input="".join(" ".join(map(str, each)) + "\n" for each in operations),
            capture_output=True,
            text=True,
        )
        return done.stderr.strip() if done.returncode else [*map(int, done.stdout.split())]

    return run
