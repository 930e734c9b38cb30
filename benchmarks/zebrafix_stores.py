# SPDX-License-Identifier: MIT
"""The ZebraFix paper's security experiment: trace the stores of its four primitives. Emulated."""

import platform

from leakbench.build import programs
from leakbench.build.arch import ARCHES
from leakbench.catalog.index import Catalog
from leakbench.tools.stores import Trace, trace

PRIMITIVES = ("ed25519", "sha512", "base64-decode", "chacha20")
DEFENSES = ("zebrafix:unused", "zebrafix", "zebrafix-dmp")
INPUTS = 20


def stores(primitive: str, defense: str, silent: int | None = None) -> Trace:
    """Of one primitive of the workload `crypto`, on its test vectors and on random inputs."""
    catalog = Catalog()
    stack = catalog.stack(defense, "DEFENSE")
    recipe = programs.workload(ARCHES[platform.machine()], catalog.workloads["crypto"], stack)[-1]
    program = recipe.ensure() / programs.BIN.lstrip("/") / primitive
    return trace(program, ["digest", "1", str(INPUTS)], ["run_primitive"], silent)


def of_data(found: Trace) -> int:
    """Repeats, less return addresses and frame records."""
    return sum(site.repeats for site in found.sites if not site.control)


if __name__ == "__main__":
    print("| Primitive | Build | Stores | Repeat a block | Silent, 16 bytes | Silent, 8 bytes |")
    print("|---|---|---|---|---|---|")
    for primitive in PRIMITIVES:
        for defense in DEFENSES:
            traces = [stores(primitive, defense, width) for width in (None, 16, 8)]
            counts = " | ".join(f"{of_data(each):,}" for each in traces)
            print(f"| {primitive} | `{defense}` | {traces[0].stores:,} | {counts} |", flush=True)
