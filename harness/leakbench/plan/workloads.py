# SPDX-License-Identifier: MIT
"""What a workload runs under a defense, alone or in turns with its baseline."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from leakbench.build import guests, programs
from leakbench.build.recipe import Recipe
from leakbench.catalog.manifests import Defense, Victim, Workload
from leakbench.formats import metrics
from leakbench.hosts.setup import Setup
from leakbench.hosts.target import Target


def _compilers(defenses: Sequence[Defense]) -> list[Defense]:
    """Those that do nothing unless they compile the code."""
    return [each for each in defenses if each.only_compiles and (each.cc or each.protect)]


def beyond_reach(workload: Workload, setup: Setup) -> str | None:
    """Why its cost under `setup` would be that of code which the defense never saw."""
    if not (defenses := _compilers(setup.defenses)) or not workload.compared:
        return None
    never = f"{defenses[0].name} works when code is compiled, and {workload.name}"
    if workload.prebuilt or not workload.programs:
        return f"{never} times code that is already built; build that from source, in `programs`"
    ready = [name for build in workload.programs.values() for name in build.libraries]
    ready += [name for name in workload.guest_packages if not name.startswith("lib")]
    if ready and workload.prebuilt is None and any(each.cc for each in defenses):
        return (
            f"{never} takes {ready[0]} already built; build that from source, with `debian` or "
            "`checkout`, or say `prebuilt: false` if only its own code is timed"
        )
    return None


def trees(
    target: Target,
    workload: Workload,
    victim: Victim | None,
    baseline: Setup,
    setup: Setup,
    *,
    turns: bool,
) -> list[Recipe]:
    before, after = (
        programs.workload(target.arch, workload, each.defenses, victim)
        for each in (baseline, setup)
    )
    found = target.modules(setup, [victim] if victim else [])
    if not all(each.names_output for each in workload.benchmarks.values()):
        found.append(programs.stopwatch(target.arch))
    added = [each for each in setup.defenses if each not in baseline.defenses]
    if added and added == _compilers(added) and workload.programs:
        reason = (
            f"{setup.name} never reached the code: it comes out as the baseline's, byte for byte"
        )
        found.append(programs.unlike(before[-1], after[-1], reason))
    if not turns:
        return [*found, *after]
    found += [tree for each in baseline.defenses for tree in programs.defense(target.arch, each)]
    sides = programs.side_by_side(before[-1], after[-1])
    return [*found, programs.referee(target.arch), *after[:-1], sides]


def script(target: Target, workload: Workload, name: str, setup: Setup, side: str = "") -> str:
    """Of one benchmark. `side` is the folder of its programs, if another build is beside them."""
    benchmark, env = workload.benchmarks[name], dict(workload.env)
    for key in target.size_keys:
        env |= workload.sizes.get(key, {})
    env |= {"TOOL": target.tool(workload.tool)} if workload.tool else {}
    launcher = setup.launcher("workload")
    if workload.launches_itself:
        env["LAUNCHER"], launcher = launcher, ""
    exports = "".join(f"export {key}={shlex.quote(value)}\n" for key, value in env.items())
    command = f"/bin/sh -ec {shlex.quote(benchmark.run)}"
    if side:
        for program in workload.programs:
            for place in (f"/bin/{program}", f"/lib/{program}"):
                command = command.replace(f"/usr/local{place}", side + place)
                exports = exports.replace(f"/usr/local{place}", side + place)
        exports += f"export PATH={side}/bin:$PATH LD_LIBRARY_PATH={side}/lib:$LD_LIBRARY_PATH\n"
    if workload.tool or benchmark.names_output:
        return f"{exports}{launcher} {command}"
    # One that names no format is timed too, in case it prints no figure of its own.
    stopwatch = f"{programs.BIN}/{programs.STOPWATCH} /tmp/.elapsed"
    said = f"printf '\\n{metrics.ELAPSED} %s %s\\n' {name} $(cat /tmp/.elapsed) >&2"
    return f"{exports}{launcher} {stopwatch} {command} && {said}"


def script_in_guest(target: Target, workload: Workload, name: str, setup: Setup) -> str:
    """A launcher runs on the host, so it wraps the whole guest."""
    inside = script(target, workload, name, replace(setup, defenses=()))
    return f"{setup.launcher('workload')} {guests.RUN} {shlex.quote(inside)}"


def script_in_turns(
    target: Target, workload: Workload, name: str, baseline: Setup, setup: Setup, seed: int
) -> str:
    sides = zip((baseline, setup), programs.SIDES, strict=True)
    scripts = [script(target, workload, name, its, side) for its, side in sides]
    return shlex.join([f"{programs.BIN}/{programs.REFEREE}", str(seed), str(setup.cpus), *scripts])
