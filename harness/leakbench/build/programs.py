# SPDX-License-Identifier: MIT
"""Recipes for the programs that run on a host. Each yields a tree to lay over its root."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import replace

from leakbench import paths
from leakbench.build import debian, outside
from leakbench.build.arch import ARCHES, Arch
from leakbench.build.compiler import CFLAGS as CFLAGS
from leakbench.build.compiler import Compiler, Inputs, defense_files, own_files
from leakbench.build.compiler import toolchain as toolchain
from leakbench.build.recipe import Recipe
from leakbench.catalog.manifests import Attack, Build, Defense, Victim, Workload

BIN = "/usr/local/bin"
LIB = "/usr/local/lib"
SHARE = "/usr/local/share"
STOPWATCH = "leakbench-stopwatch"
REFEREE = "leakbench-referee"
# Of equal length, since a path's length moves the stack.
SIDES = ("/usr/local/baseline", "/usr/local/defended")
_PRELUDE = f"mkdir -p /run/out{BIN} /run/out{LIB}\nshopt -s nullglob\n"
_OBJECT = "/run/in/object/victim.o"


def _runtime(*builds: Build) -> str:
    """What a language needs at the end of a link."""
    return "-lstdc++ -lm" if any(build.has_cpp for build in builds) else "-lm"


def victim_object(arch: Arch, victim: Victim, defenses: Sequence[Defense] = ()) -> Recipe:
    compiler, build = Compiler.of(arch, defenses), victim.build
    # Line tables, for whoever names the place of a leak.
    script = (
        f"{compiler.command(build)} -g1 {outside.arguments(compiler, build, 'victim')} "
        "-r -nostdlib -o /run/out/victim.o"
    )
    inputs = own_files(victim.folder, "victim") | outside.inputs(compiler, build)
    return compiler.recipe(victim.name, script, inputs, [build])


def _victim_program(arch: Arch, victim: Victim, main: str) -> str:
    return (
        f"{arch.cc} {CFLAGS} -static -I/run/in/lib {_OBJECT} /run/in/lib/{main}/*.c "
        f"/run/in/lib/secret.c {_runtime(victim.build)} -o /run/out{BIN}/victim\n"
    )


def attack(
    arch: Arch, attack: Attack, victim: Victim | None, defenses: Sequence[Defense] = ()
) -> Recipe:
    """`attacker` and `victim`. Only the victim's object is built the defenses' way."""
    compiler, builds = Compiler.of(arch), [attack.build, *([victim.build] if victim else [])]
    inputs = own_files(attack.folder, "attack") | outside.inputs(compiler, attack.build)
    # The rest of the library is the trial loop, which calls a victim.
    linked = "/run/in/lib/{calibrate,cpu,huge,options,shuffle}.c"
    script = _PRELUDE
    if victim:
        linked = f"{_OBJECT} /run/in/lib/*.c"
        script += _victim_program(arch, victim, "victim")
        inputs["object"] = victim_object(arch, victim, defenses)
    script += (
        f"{compiler.command(attack.build)} -static {linked} "
        f"{outside.arguments(compiler, attack.build, 'attack')} {_runtime(*builds)} "
        f"-o /run/out{BIN}/attacker\n"
    )
    return compiler.recipe(attack.name, script, inputs, builds)


def traced(arch: Arch, tracer: Attack, victim: Victim, defenses: Sequence[Defense]) -> list[Recipe]:
    """An `attacker` for this machine, and the `victim` that it emulates."""
    inputs: Inputs = {"object": victim_object(arch, victim, defenses)}
    script = _PRELUDE + _victim_program(arch, victim, "traced")
    return [
        attack(ARCHES[platform.machine()], tracer, None),
        Compiler.of(arch).recipe(f"{victim.name}-traced", script, inputs, [victim.build]),
    ]


def _link(compiler: Compiler, programs: Mapping[str, Build], victim: Victim | None = None) -> str:
    script = _PRELUDE
    for name, build in programs.items():
        kind, folder = "-pie" if build.dynamic else "-static", BIN
        if name.endswith(".so"):
            kind, folder = "-shared -fPIC", LIB
        # A victim's object already holds the sources of the defense's protect.h.
        words = [compiler.command(build, link_protect=not victim), kind]
        words += [f"-I/run/in/victim {_OBJECT}"] if victim else []
        words += [outside.arguments(compiler, build, "src")]
        words += [_runtime(build, *([victim.build] if victim else []))] * (kind == "-static")
        words += ["-lstdc++"] * (kind != "-static" and build.has_cpp)
        script += f"{' '.join(words)} -o /run/out{folder}/{name}\n"
    return script


def workload(
    arch: Arch, workload: Workload, defenses: Sequence[Defense] = (), victim: Victim | None = None
) -> list[Recipe]:
    trees = [debian.binaries(arch, workload.guest_packages)] if workload.guest_packages else []
    if workload.programs or workload.files:
        compiler, builds = Compiler.of(arch, defenses), [*workload.programs.values()]
        compiler = _with_turns(compiler) if workload.takes_turns else compiler
        inputs = own_files(workload.folder, "src") | outside.inputs(compiler, *builds)
        if victim:
            inputs["object"] = victim_object(arch, victim, defenses)
            inputs |= own_files(victim.folder, "victim")
            builds.append(victim.build)
        script = _link(compiler, workload.programs, victim)
        for name in workload.files:
            inputs[f"files/{name}"] = workload.folder / name
        if workload.files:
            script += f"mkdir /run/out{SHARE}; cp -r /run/in/files /run/out{SHARE}/{workload.name}"
        trees.append(compiler.recipe(workload.name, script, inputs, builds))
    return trees


def stopwatch(arch: Arch) -> Recipe:
    script = (
        f"{_PRELUDE}{arch.cc} {CFLAGS} -static -s -I/run/in/lib /run/in/lib/stopwatch/*.c "
        f"-o /run/out{BIN}/{STOPWATCH}"
    )
    return Compiler.of(arch).recipe("stopwatch", script, {}, [])


def _with_turns(compiler: Compiler) -> Compiler:
    inputs = compiler.inputs | {"turns": paths.shipped() / "workloads" / "lib"}
    return replace(compiler, flags=f"{compiler.flags} -I/run/in/turns", inputs=inputs)


def referee(arch: Arch) -> Recipe:
    script = (
        f"{_PRELUDE}{arch.cc} {CFLAGS} -static -s -I/run/in/lib /run/in/turns/referee.c "
        f"-o /run/out{BIN}/{REFEREE}"
    )
    return _with_turns(Compiler.of(arch)).recipe("referee", script, {}, [])


def side_by_side(baseline: Recipe, defended: Recipe) -> Recipe:
    """Two builds of a workload in one tree, each in its folder of SIDES."""
    script = "mkdir -p /run/out/usr/local\n"
    for name, folder in zip(("baseline", "defended"), SIDES, strict=True):
        script += f"cp -r /run/in/{name}/usr/local /run/out{folder}\n"
    script += f"[ ! -d /run/in/defended{SHARE} ] || cp -r /run/in/defended{SHARE} /run/out{SHARE}\n"
    inputs = {"baseline": baseline, "defended": defended}
    return Recipe(f"{defended.name}-sides", script, inputs, seconds=1)


def unlike(baseline: Recipe, defended: Recipe, reason: str) -> Recipe:
    """An empty tree, which is `unsupported` for `reason` if the two builds came out the same."""
    script = 'if diff -rq /run/in/baseline /run/in/defended; then echo "error: same"; exit 1; fi'
    inputs = {"baseline": baseline, "defended": defended}
    name = f"{defended.name}-reached"
    return Recipe(name, script, inputs, seconds=1, excuses={"error: same": reason})


def defense(arch: Arch, defense: Defense) -> list[Recipe]:
    if not defense.programs:
        return []
    compiler, builds = Compiler.of(arch), [*defense.programs.values()]
    inputs = defense_files(defense, "src") | outside.inputs(compiler, *builds)
    return [compiler.recipe(defense.name, _link(compiler, defense.programs), inputs, builds)]


def base(arch: Arch) -> Recipe:
    """The tree under all others: BusyBox, and the folders that programs expect."""
    script = f"""cd /run/out
mkdir -p usr/bin usr/sbin usr/lib usr/lib64 .{BIN} dev etc proc sys tmp var/tmp
for name in bin sbin lib lib64; do ln -s usr/$name $name; done
cp /run/in/busybox/usr/bin/busybox usr/bin/
ln -s busybox usr/bin/sh
echo root:x:0:0::/tmp:/bin/sh > etc/passwd
echo root:x:0: > etc/group
"""
    busybox = debian.binaries(arch, ["busybox-static"])
    return Recipe(f"base-{arch.name}", script, {"busybox": busybox}, seconds=1)
