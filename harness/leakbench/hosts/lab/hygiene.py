# SPDX-License-Identifier: MIT
"""Where a lab host measures, and the settings that keep those CPUs quiet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from leakbench.catalog.manifests import Setting
from leakbench.errors import BadInput, Unsupported
from leakbench.hosts.lab import hygiene_scripts, hygiene_throttle
from leakbench.hosts.lab.hygiene_throttle import throttled
from leakbench.hosts.lab.survey import Survey
from leakbench.hosts.lab.topology import Topology, listed

__all__ = ["Hygiene", "check_choice", "plan", "throttled"]

_CPU = "sys/devices/system/cpu"


@dataclass(frozen=True)
class Hygiene:
    cpus: list[int]
    settings: list[Setting]  # to apply in this order, and restore in the reverse
    changes: list[str]  # a phrase for each setting
    throttle: str  # a script whose output before and after a run goes to `throttled`

    throttled = staticmethod(throttled)


def check_choice(topology: Topology, cpus: Sequence[int]) -> None:
    """Refuse a host file's `cpus` that no test could use."""
    if absent := set(cpus) - set(topology.online):
        raise BadInput(
            f"cpus: the host has no CPU {listed(absent)} online; "
            f"choose from {listed(topology.online)}"
        )
    if len(set(cpus)) < len(cpus):
        raise BadInput("cpus: a CPU is listed twice; list each once")
    slower = set(cpus) & set(topology.efficient)
    if slower and slower != set(cpus):
        raise BadInput(
            "cpus: mixes performance and efficiency cores, whose times do not compare; "
            f"choose from {listed(set(topology.online) - set(topology.efficient))}"
        )


def _together(topology: Topology, cores: list[list[int]], need: int) -> list[list[int]]:
    """The cores of the last-level cache that best holds `need` of them, then the nearest others."""
    # CPU 0 takes the interrupts that cannot move.
    cores = sorted(cores, key=lambda core: 0 in core)

    def room(first: list[int]) -> tuple[int, int]:
        llc = topology.llc(first[0])
        sharers = [core for core in cores if core[0] in llc]
        return min(need, len(sharers)), min(need, sum(0 not in core for core in sharers))

    home = max(cores, key=room, default=[0])[0]
    llc, package = topology.llc(home), topology.package(home)
    return sorted(cores, key=lambda core: (core[0] not in llc, core[0] not in package))


def _cores(topology: Topology, cpus: Sequence[int] | None, need: int) -> list[list[int]]:
    """The cores to use, best first, each with the threads that may be used."""
    if cpus:
        check_choice(topology, cpus)
        named = dict.fromkeys(tuple(topology.core(cpu)) for cpu in cpus)
        return [[cpu for cpu in cpus if cpu in core] for core in named]
    fast = [core for core in topology.cores if core[0] not in topology.efficient] or topology.cores
    return _together(topology, fast, need)


def _choose(
    topology: Topology, cpus: Sequence[int] | None, need_cpus: int, need_sibling: bool
) -> list[int]:
    need_cores = math.ceil(need_cpus / topology.threads_per_core) if need_sibling else need_cpus
    cores = _cores(topology, cpus, need_cores)
    if need_sibling:
        whole = (topology.core(core[0]) for core in cores)
        cores = [core for core in whole if len(core) > 1]
        order = [cpu for core in cores for cpu in core]
        # Whole cores, so that whichever CPU a test takes has its sibling.
        need_cpus += -need_cpus % topology.threads_per_core
        if not order and cpus and topology.threads_per_core > 1:
            raise BadInput("cpus: none has an SMT sibling, which a test needs; choose others")
        if not order:
            raise Unsupported("needs an SMT sibling, and the host has one thread a core")
    else:
        # Two threads share a core only when the cores run out.
        turns = range(topology.threads_per_core)
        order = [core[turn] for turn in turns for core in cores if turn < len(core)]
    if len(order) >= need_cpus:
        return sorted(order[:need_cpus])
    if cpus:
        raise BadInput(f"cpus: a test needs {need_cpus} CPUs; list more, or remove the line")
    raise Unsupported(f"needs {need_cpus} CPUs of one kind, and the host has {len(order)}")


def plan(
    survey: Survey,
    cpus: Sequence[int] | None,
    *,
    need_cpus: int,
    need_sibling: bool,
    root: str = "/",
) -> Hygiene:
    """`cpus` is the host file's choice. Raises Unsupported if the host itself is too small."""
    topology = survey.topology
    chosen = _choose(topology, cpus, need_cpus, need_sibling)
    taken = {thread for cpu in chosen for thread in topology.core(cpu)}
    others = set(topology.online) - taken
    idle = sorted((taken - {0, *chosen}) & set(topology.removable))
    steps: list[tuple[Setting, str]] = []

    def write(name: str, values: dict[str, str], change: str) -> None:
        steps.append((hygiene_scripts.files(name, values, root), change))

    # irqbalance would undo the move, and then the restore.
    if survey.interrupt_control and others and not survey.irqbalance:
        change = f"move interrupts to CPU {listed(others)}"
        steps.append((hygiene_scripts.interrupts(others, root), change))
    if "performance" in survey.governors:
        governors = {f"{_CPU}/cpu{cpu}/cpufreq/scaling_governor": "performance" for cpu in chosen}
        write("governor", governors, f"set the governor of CPU {listed(chosen)} to performance")
    if survey.turbo_control:
        # A trial kernel may choose the other driver.
        switches = {f"{_CPU}/intel_pstate/no_turbo": "1", f"{_CPU}/cpufreq/boost": "0"}
        write("turbo", switches, "turn turbo off")
    if survey.cycle_counter_control:
        access = {"proc/sys/kernel/perf_user_access": "1"}
        write("cycle-counter", access, "let programs read the cycle counter")
    # Last, so that the siblings are back before the masks that name them are.
    if idle:
        offline = {f"{_CPU}/cpu{cpu}/online": "0" for cpu in idle}
        write("smt-sibling", offline, f"take CPU {listed(idle)} offline (SMT sibling)")
    return Hygiene(
        cpus=chosen,
        settings=[setting for setting, _ in steps],
        changes=[change for _, change in steps],
        throttle=hygiene_throttle.script(chosen, root),
    )
