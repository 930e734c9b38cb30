# SPDX-License-Identifier: MIT
"""Area and timing of Rocket's tile and of its parts, from Yosys."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from leakbench.build import rocket
from leakbench.build.recipe import Recipe
from leakbench.build.synthesis import Area
from leakbench.catalog.circuits import Circuit
from leakbench.results.summary import AreaRow

# Yosys has delays only for the 7 series. Unflattened, a module that no patch changes maps alike.
FLOW = "synth_xilinx -family xc7 -abc9 -noiopad -noclkbuf -nowidelut"


def recipe(circuit: Circuit, form: str) -> Recipe:
    commands = [
        "read_verilog -sv /run/in/verilog/*.v",
        f"hierarchy -top {circuit.top}",
        FLOW,
        "tee -q -o stat.json stat -json",
        # Mapping has dropped the delays of carry chains and memories.
        "read_verilog -overwrite -lib -specify +/xilinx/cells_sim.v",
        "design -save mapped",
    ]
    for module in circuit.modules:
        commands += ["design -load mapped", f"hierarchy -top {module}", "flatten -noscopeinfo"]
        commands += [f"tee -q -o {module}.sta sta"]
    script = f"cd /run/out\nyosys -q -p '{'; '.join(commands)}'\n"
    inputs = {"verilog": rocket.verilog([circuit.folder / name for name in circuit.forms[form]])}
    return Recipe(f"synth-{circuit.name}-{form}", script, inputs, ("yosys",), seconds=120)


def _cells(module: str, modules: Mapping[str, Mapping[str, int]]) -> Counter[str]:
    found: Counter[str] = Counter()
    for kind, count in modules[module].items():
        inner = _cells(kind, modules) if kind in modules else {kind: 1}
        found.update({cell: count * each for cell, each in inner.items()})
    return found


def rows(circuit: Circuit, form: str) -> Iterator[AreaRow]:
    out = recipe(circuit, form).ensure()
    listed = json.loads((out / "stat.json").read_text())["modules"]
    modules = {name.removeprefix("\\"): its["num_cells_by_type"] for name, its in listed.items()}
    published = circuit.published
    for module in circuit.modules:
        area = Area.of(_cells(module, modules))
        latest = re.search(r"Latest arrival .* is (\d+)", (out / f"{module}.sta").read_text())
        yield AreaRow(
            circuit=circuit.name,
            form=form,
            module=module,
            luts=area.luts,
            flip_flops=area.flip_flops,
            block_rams=area.block_rams,
            nanoseconds=int(latest[1]) / 1000 if latest else None,
            published=published.modules.get(module, {}).get(form) if published else None,
            source=published.source if published else "",
        )
