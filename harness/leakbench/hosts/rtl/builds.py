# SPDX-License-Identifier: MIT
"""The simulator, the supervisor and its modules. Each recipe yields a tree for the host's root."""

from collections.abc import Sequence
from pathlib import Path

from leakbench import paths
from leakbench.build import programs, rocket
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe

ARCH = ARCHES["riscv64"]
FOLDER = "/rtl"
SIMULATOR = f"{FOLDER}/simulator"
# In machine mode, with the process's floating-point and global registers left as they are.
_BARE = (
    f"{ARCH.cc} -std=gnu11 -O2 -Wall -Werror -ffreestanding -nostdlib -static -fno-pie -no-pie "
    "-mcmodel=medany -mno-relax -mstrict-align -fno-stack-protector -I/run/in/supervisor "
    "-Wl,--build-id=none,--no-warn-rwx-segments,-N"
)
_NUMBERS = r"""{cc} -E -dM -include asm/unistd.h -xc /dev/null |
    awk '$2 ~ /^__NR_/ && $3 ~ /^[0-9]+$/ {{ print substr($2, 6), $3 }}' > calls.txt
{{
    awk '{{ print "const unsigned long NR_" $1 " = " $2 ";" }}' calls.txt
    echo 'inline std::string name_of(unsigned long number) {{ switch (number) {{'
    awk '{{ print "case " $2 ": return \"" $1 "\";" }}' calls.txt
    echo '}} return std::to_string(number); }}'
}} | sed '1i #include <string>' > numbers.h
"""


def _sources() -> Path:
    return paths.shipped() / "platforms" / "rtl"


def supervisor() -> Recipe:
    script = f"""mkdir /run/out{FOLDER}
{_BARE} -Wl,--section-start=.init=0x80000000 /run/in/supervisor/{{entry.S,supervisor.c}} \\
    -o /run/out{FOLDER}/supervisor
"""
    inputs = {"supervisor": _sources() / "supervisor"}
    return Recipe("rtl-supervisor", script, inputs, ARCH.compiler_packages)


def modules(folder: Path) -> Recipe:
    script = f"""mkdir -p /run/out{programs.LIB}/modules
for source in /run/in/module/*.c; do
    {_BARE} -I/run/in/lib -Wl,-Ttext=0x80100000,-e,on_write $source \\
        -o /run/out{programs.LIB}/modules/$(basename $source .c).ko
done
"""
    inputs = {
        "supervisor": _sources() / "supervisor",
        "lib/table.h": paths.shipped() / "attacks" / "lib" / "module" / "table.h",
        "module": folder,
    }
    owner = folder.parent.name
    reasons = {"No such file": f"{owner}'s module needs Linux, which the rtl does not run"}
    return Recipe(f"{owner}-rtl-modules", script, inputs, ARCH.compiler_packages, excuses=reasons)


def _tile(patches: Sequence[Path]) -> Recipe:
    """Apart from the simulator, which is much quicker to compile."""
    script = """verilator --cc --build -j $JOBS --top-module Board --Mdir made -Wno-fatal \\
    -Wno-lint -O3 --x-assign fast --x-initial fast --no-timing -DPRINTF_COND=0 \\
    --output-split 20000 -MAKEFLAGS 'OPT_FAST=-O2 OPT_GLOBAL=-O2' /run/in/verilog/*.v
cp made/*.[ah] /run/out
"""
    inputs, tools = {"verilog": rocket.verilog(patches)}, ("verilator", "g++", "make")
    return Recipe("rocket-tile", script, inputs, tools, parallel=True, seconds=120, megabytes=5)


def simulator(patches: Sequence[Path]) -> Recipe:
    script = f"""{_NUMBERS.format(cc=ARCH.cc)}mkdir /run/out{FOLDER}
g++ -std=c++20 -O2 -Wall -Werror -static -s -I. -I/run/in/supervisor -isystem /run/in/tile \\
    -isystem /usr/share/verilator/include /run/in/simulator/*.cpp /run/in/tile/lib*.a \\
    -o /run/out{SIMULATOR}
"""
    inputs: dict[str, Path | Recipe] = {
        "tile": _tile(patches),
        "simulator": _sources() / "simulator",
        "supervisor/board.h": _sources() / "supervisor" / "board.h",
    }
    tools = ("verilator", "g++", *ARCH.compiler_packages)
    return Recipe("rtl-simulator", script, inputs, tools, seconds=30, megabytes=4)
