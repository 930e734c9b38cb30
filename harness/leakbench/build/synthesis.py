# SPDX-License-Identifier: MIT
"""Mapping a circuit onto Xilinx UltraScale+ with Yosys, and counting what it takes."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from leakbench.build.recipe import Recipe
from leakbench.catalog.circuits import Circuit
from leakbench.errors import LeakbenchError

# A block inside a chip has no pads or clock buffers. Functions of over six inputs stay in LUTs.
FLOW = "synth_xilinx -family xcup -flatten -noiopad -noclkbuf -nowidelut"
# The LUTs that each distributed memory or shift register occupies.
_MEMORY_LUTS = {
    1: ("RAM32X1S", "RAM64X1S", "SRL16E", "SRLC32E"),
    2: ("RAM32X1D", "RAM64X1D", "RAM128X1S"),
    4: ("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"),
    8: ("RAM32M16", "RAM32X16DR8", "RAM64M8", "RAM64X8SW", "RAM256X1D", "RAM512X1S"),
}
_LOGIC = r"LUT[1-6]|INV"
_FLIP_FLOP = r"FD[CPRS]E(_1)?"
_BLOCK_RAM = r"RAMB(18|36)E[12]|URAM288"


@dataclass(frozen=True)
class Area:
    logic_luts: int
    memory_luts: int
    flip_flops: int
    block_rams: int
    cells: Mapping[str, int]

    @classmethod
    def of(cls, cells: Mapping[str, int]) -> "Area":
        def count(pattern: str) -> int:
            return sum(number for cell, number in cells.items() if re.fullmatch(pattern, cell))

        sizes = {cell: luts for luts, names in _MEMORY_LUTS.items() for cell in names}
        for cell in cells:
            if re.match(r"RAM\d|SRL", cell) and cell not in sizes:
                raise LeakbenchError(f"Yosys used {cell}, whose size in LUTs is not known")
        memory = sum(luts * cells.get(cell, 0) for cell, luts in sizes.items())
        return cls(count(_LOGIC), memory, count(_FLIP_FLOP), count(_BLOCK_RAM), cells)

    @property
    def luts(self) -> int:
        return self.logic_luts + self.memory_luts


def recipe(circuit: Circuit, form: str) -> Recipe:
    given = circuit.forms[form]
    assert isinstance(given, dict)
    parameters = "".join(f" -chparam {key} {value}" for key, value in given.items())
    commands = [
        f"read_verilog -sv -defer {' '.join(circuit.sources)}",
        f"hierarchy -top {circuit.top}{parameters}",
        FLOW,
        "check -assert",
        "tee -q -o /run/out/stat.json stat -json",
    ]
    script = f"cd /run/in\nyosys -q -p '{'; '.join(commands)}'\n"
    inputs = {name: circuit.folder / name for name in circuit.sources}
    return Recipe(f"synth-{circuit.name}-{form}", script, inputs, ("yosys",), seconds=20)


def area(synthesis: Recipe) -> Area:
    statistics = json.loads((synthesis.ensure() / "stat.json").read_text())
    return Area.of(statistics["design"]["num_cells_by_type"])
