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

# Yosys has delays only for the 7 series.
FLOW = "synth_xilinx -family xc7 -abc9 -noiopad -noclkbuf -nowidelut"
# Yosys 0.52 can fail an assertion as it reads back the result of ABC's last step.
_WITHOUT_MFS = "scratchpad -set abc9.nomfs 1"
# Names and line numbers sway the mapping by a tenth. So each module is mapped by itself, and one
# that no patch changes is the baseline's.
_MAP = f"""cd /run/out
mkdir modules mapped
cat /run/in/verilog/*.v | sed 's| *// @.*||' |
    awk '/^module / {{ split($2, name, "("); file = "modules/" name[1] ".v" }}
        file {{ print > file }} /^endmodule/ {{ close(file); file = "" }}'
map() {{
    if cmp -s modules/$1.v /run/in/baseline/modules/$1.v; then
        exec cp /run/in/baseline/mapped/$1.il mapped
    fi
    inner=$(sed -nE 's|^  (\\w+) .*\\($|modules/\\1.v|p' modules/$1.v | sort -u | xargs)
    yosys -q -p "read_verilog -sv modules/$1.v; ${{inner:+read_verilog -sv -lib $inner;}}
        {_WITHOUT_MFS}; {FLOW} -top $1
        select $1; rename -enumerate; write_rtlil -selected mapped/$1.il"
}}
export -f map
ls modules | sed 's/.v$//' | xargs -n 1 -P $JOBS bash -c 'map $0'
"""


def recipe(circuit: Circuit, form: str) -> Recipe:
    commands = [
        "read_verilog -lib -specify +/xilinx/cells_sim.v",
        "read_rtlil mapped/*.il",
        f"hierarchy -top {circuit.top}",
        "tee -q -o /run/out/stat.json stat -json",
        "design -save mapped",
    ]
    for module in circuit.modules:
        commands += ["design -load mapped", f"hierarchy -top {module}", "flatten -noscopeinfo"]
        commands += [f"tee -q -o /run/out/{module}.sta sta"]
    script = f"{_MAP}yosys -q -p '{'; '.join(commands)}'\n"
    inputs = {"verilog": rocket.verilog([circuit.folder / name for name in circuit.forms[form]])}
    if form != (first := next(iter(circuit.forms))):
        inputs["baseline"] = recipe(circuit, first)
    name = f"synth-{circuit.name}-{form}"
    return Recipe(name, script, inputs, ("yosys",), parallel=True, seconds=150, megabytes=50)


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
