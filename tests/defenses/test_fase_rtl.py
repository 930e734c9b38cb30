# SPDX-License-Identifier: MIT
"""FASe's RTL: against the twin's model under Verilator, and through Yosys."""

import json
import re
import shutil
import subprocess

import pytest

from leakbench import paths
from leakbench.build import root, synthesis
from leakbench.build.recipe import Recipe
from leakbench.catalog import fitting
from leakbench.catalog.index import Catalog
from leakbench.catalog.overlay import overlaid
from leakbench.errors import LeakbenchError
from leakbench.hosts.twin import builds, qemu

pytestmark = pytest.mark.toolchain
full = pytest.mark.full
CATALOG = Catalog([paths.shipped()])
CIRCUIT = CATALOG.circuits["fase"]
COSIM = CIRCUIT.folder / "cosim"
PACKAGES = ("verilator", "g++")
CXX = "g++ -std=c++20 -I/usr/share/verilator/include -I/usr/share/verilator/include/vltstd"
ROCKET = overlaid(CATALOG.machines["rocket"], {"l1d": {"replacement": "lru"}}, "the RTL")
MACHINE = qemu.plugin_arguments(ROCKET).split(",")
OPERATIONS = 1_000_000
ALWAYS = {"operations", "hits", "misses", "write-backs", "waits", "illegal"}
FLUSHING = ALWAYS | {"naive", "walk-cycles"}
SELECTIVE = {"llsf", "clsf", "dropped", "dropped-cycles"}
SELECTIVE |= {"clean-old", "clean-used", "dirty-old", "dirty-used"}
COVERED = {"baseline": ALWAYS, "naive": FLUSHING, "fase": FLUSHING | SELECTIVE}


def verilator(form):
    parameters = [f"-G{name}={value}" for name, value in CIRCUIT.forms[form].items()]
    sources = [f"/run/in/{name}" for name in CIRCUIT.sources]
    return ["verilator", "-Wall", "--top-module", CIRCUIT.top, *parameters, *sources]


def objects():
    """All that no form changes: Verilator's runtime, the twin's model and the comparison."""
    cc = f"gcc {builds.CFLAGS} -Werror"
    fitted = {each.socket: each.part for each in fitting.fitted(ROCKET)}
    compiled, inputs = builds.compile_parts(fitted, cc)
    script = f"""{compiled}
cd /run/out
cp /tmp/part-*.o .
printf '#include "%s.cpp"\\n' verilated verilated_threads | {CXX} -x c++ -c - -o runtime.o
{cc} -I/run/in -c /run/in/model/*.c /run/in/cosim/*.c
"""
    inputs |= {"model": builds.sources() / "model", "cosim": COSIM}
    return Recipe("fase-cosim-objects", script, inputs, PACKAGES)


def simulator(form, rtl=CIRCUIT.folder / "rtl"):
    # As one file, since most of the compiler's time goes on Verilator's headers.
    script = f"""{" ".join(verilator(form))} /run/in/cosim/visible.vlt --cc --Mdir .
cat V*.cpp /run/in/cosim/rtl.cpp > all.cpp
{CXX} -Og -I/run/in/cosim all.cpp /run/in/objects/*.o \\
    -Wl,--wrap=hierarchy_init,--wrap=extra0_start -o /run/out/compare
"""
    inputs = {"rtl": rtl, "cosim": COSIM, "objects": objects()}
    return Recipe(f"fase-cosim-{form}", script, inputs, PACKAGES).ensure()


def compare(built, form, seed):
    line = ["/run/built/compare", form, str(seed), str(OPERATIONS), *MACHINE]
    done = subprocess.run(
        root.command(line, read={"/run/built": built}), capture_output=True, text=True
    )
    print(done.stdout, done.stderr)
    return done


@pytest.mark.parametrize("form", CIRCUIT.forms)
def test_verilator_has_no_warning(form):
    root.require(PACKAGES)
    line = root.command([*verilator(form), "--lint-only"], read={"/run/in": CIRCUIT.folder})
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=full), pytest.param(3, marks=full)])
@pytest.mark.parametrize("form", CIRCUIT.forms)
def test_rtl_and_model_agree(form, seed):
    done = compare(simulator(form), form, seed)
    assert done.returncode == 0, done.stderr
    seen = {name: int(count) for name, count in map(str.split, done.stdout.splitlines())}
    assert seen["operations"] == OPERATIONS
    assert {name for name, count in seen.items() if count} == COVERED[form]
    assert min(seen[name] for name in COVERED[form]) >= 100
    assert seen["walk-cycles"] == 512 * (seen["naive"] + seen["llsf"] + seen["clsf"])
    assert seen["dropped-cycles"] == 64 * seen["dropped"]


@pytest.mark.parametrize(
    ("row", "decision", "complaint"),
    [
        ("3'b1_0_0", "00", r"set \d+ way \d"),
        pytest.param("3'b1_0_1", "01", r"set \d+ way \d", marks=full),
        pytest.param("3'b1_1_0", "01", "fills and write-backs", marks=full),
        pytest.param("3'b1_1_1", "10", "fills and write-backs", marks=full),
        pytest.param("default", "10", "write-back", marks=full),
    ],
)
def test_a_changed_row_of_the_table_is_caught(tmp_path, row, decision, complaint):
    rtl = shutil.copytree(CIRCUIT.folder / "rtl", tmp_path / "rtl")
    table = rtl / "fase_llsf_table.sv"
    text, rows = re.subn(rf"({row}:.* = 2'b)\d\d", rf"\g<1>{decision}", table.read_text())
    assert rows == 1
    table.write_text(text)
    done = compare(simulator("fase", rtl), "fase", 1)
    assert done.returncode == 1
    assert re.match(rf"operation \d+: .*{complaint}", done.stderr)


def test_the_fase_form_synthesises_with_room_for_every_bit():
    area = synthesis.area(synthesis.recipe(CIRCUIT, "fase"))
    tag, valid_and_dirty, age, state_bit = 20, 2, 3, 1
    assert area.memory_luts * 64 >= 512 * (tag + valid_and_dirty + age + state_bit)
    assert not [cell for cell in area.cells if cell.startswith("LD")]  # latches


@full
def test_synth_counts_every_form(project):
    found = json.loads(project.leakbench("synth", "fase", "--json").stdout)
    baseline, naive, fase = found["forms"]
    assert [each["form"] for each in found["forms"]] == ["baseline", "naive", "fase"]
    assert baseline["flip_flops"] < naive["flip_flops"] < fase["flip_flops"]
    assert fase["memory_luts"] - naive["memory_luts"] >= 512 / 64
    shown = project.leakbench("synth", "fase", "--form", "fase").stdout
    added = fase["luts"] - baseline["luts"]
    assert re.search(rf"^fase +{fase['luts']} +\+{added} ", shown, re.MULTILINE)
    assert "naive" not in shown


def own_circuit(project, body, source="own.sv"):
    ports = "input logic clk, input logic [N-1:0] a, b, output logic [N-1:0] q"
    project.write(f"defenses/own/{source}", f"module own #(N = 1) ({ports});\n{body}\nendmodule\n")
    manifest = {"format": 1, "name": "own", "summary": "for a test", "sources": [source]}
    manifest |= {"top": "own", "forms": {"five": {"N": 5}}}
    project.write("defenses/own/circuit.yaml", json.dumps(manifest))


@full
def test_synth_counts_a_circuit_of_known_size(project):
    own_circuit(project, "always_ff @(posedge clk) q <= a ^ b;")
    (form,) = json.loads(project.leakbench("synth", "own", "--json").stdout)["forms"]
    assert (form["luts"], form["flip_flops"], form["block_rams"]) == (5, 5, 0)


def test_synth_passes_on_a_syntax_error(project):
    own_circuit(project, "assign q = ;")
    done = project.leakbench("synth", "own")
    assert done.returncode == 1
    assert "own.sv:2: ERROR: syntax error" in done.stderr


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        ("own.sv", ["fsae"], "did you mean 'fase'?"),
        ("own.sv", ["fase", "--form", "niave"], "did you mean 'naive'?"),
        ("my own.sv", ["own"], "circuit.yaml: sources.0"),
    ],
)
def test_synth_refuses_bad_input(project, source, arguments, message):
    own_circuit(project, "", source)
    done = project.leakbench("synth", *arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_cells_are_counted_by_the_luts_that_they_occupy():
    cells = {"LUT6": 3, "INV": 1, "RAM64M8": 2, "RAM64X1S": 1, "FDRE": 4, "FDSE": 1, "CARRY4": 9}
    area = synthesis.Area.of(cells | {"RAMB18E2": 1})
    assert (area.logic_luts, area.memory_luts, area.flip_flops, area.block_rams) == (4, 17, 5, 1)
    with pytest.raises(LeakbenchError, match="RAM16X1S"):
        synthesis.Area.of({"RAM16X1S": 1})
