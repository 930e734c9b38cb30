# SPDX-License-Identifier: MIT
"""A host's cores, threads and last-level cache, from sysfs."""

import re
from collections.abc import Iterable

from pydantic import BaseModel

from leakbench.formats.cpuinfo import number
from leakbench.hosts.lab.survey_dump import Dump

_CPU = "sys/devices/system/cpu"


def cpu_list(text: str) -> list[int]:
    """The kernel's list format: '0-2,5'. Anything else, such as '(null)', names no CPU."""
    parts = (re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", part.strip()) for part in text.split(","))
    ranges = (part.groups() for part in parts if part)
    return [n for first, last in ranges for n in range(int(first), int(last or first) + 1)]


def listed(cpus: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for cpu in sorted(cpus):
        if runs and runs[-1][-1] == cpu - 1:
            runs[-1].append(cpu)
        else:
            runs.append([cpu])
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


class Topology(BaseModel):
    cores: list[list[int]] = []  # the online threads of each
    packages: list[list[int]] = []
    efficient: list[int] = []  # the slower CPUs of a hybrid part
    removable: list[int] = []  # CPUs that can go offline
    smt_control: str = ""
    llcs: list[list[int]] = []  # the CPUs of each last-level cache, if the kernel says
    llc_level: int = 0
    llc_kib: int = 0

    @property
    def online(self) -> list[int]:
        return sorted(cpu for core in self.cores for cpu in core)

    @property
    def threads_per_core(self) -> int:
        return max(map(len, self.cores), default=1)

    def core(self, cpu: int) -> list[int]:
        return next(core for core in self.cores if cpu in core)

    def package(self, cpu: int) -> list[int]:
        return next((package for package in self.packages if cpu in package), self.online)

    def llc(self, cpu: int) -> list[int]:
        """The CPUs that share this one's last-level cache."""
        return next((llc for llc in self.llcs if cpu in llc), self.package(cpu))


def _llcs(dump: Dump, online: set[int], cores: set[tuple[int, ...]]) -> list[list[int]]:
    widest = set()
    for cpu in online:
        lists = dump.each(f"{_CPU}/cpu{cpu}/cache/index*/shared_cpu_list").values()
        sharers = max(map(cpu_list, lists), key=len, default=[])
        widest.add(tuple(n for n in sharers if n in online))
    widest.discard(())
    # A device tree may leave the shared cache out, and list only each core's own.
    return [] if widest <= cores else sorted(map(list, widest))


def read(dump: Dump) -> Topology:
    threads = dump.each(f"{_CPU}/cpu*/topology/thread_siblings_list")
    siblings = {cpu: core for core in map(cpu_list, threads.values()) for cpu in core}
    online = set(cpu_list(dump.text(f"{_CPU}/online")) or siblings)
    cores = {tuple(n for n in siblings.get(cpu, [cpu]) if n in online) for cpu in online}

    packages: dict[str, list[int]] = {}
    for cpu in sorted(online):
        package = dump.text(f"{_CPU}/cpu{cpu}/topology/physical_package_id")
        packages.setdefault(package, []).append(cpu)

    # Intel gives E-cores a PMU of their own; Arm rates each core. Binning spreads the ratings
    # of like cores a little.
    capacities = dump.each(f"{_CPU}/cpu*/cpu_capacity")
    ratings = {int(cpu): rating for cpu, text in capacities.items() if (rating := number(text))}
    efficient = cpu_list(dump.text("sys/devices/cpu_atom/cpus")) or sorted(
        cpu for cpu, rating in ratings.items() if rating < 0.85 * max(ratings.values())
    )

    caches = f"{_CPU}/cpu0/cache/index"
    level, kib = max(
        (
            (number(dump.text(f"{caches}{index}/level")) or 0, number(size.rstrip("K")) or 0)
            for index, size in dump.each(f"{caches}*/size").items()
        ),
        default=(0, 0),
    )
    return Topology(
        cores=sorted(map(list, cores)),
        packages=list(packages.values()),
        efficient=efficient,
        removable=sorted(map(int, dump.each(f"{_CPU}/cpu*/online"))),
        smt_control=dump.text(f"{_CPU}/smt/control"),
        llcs=_llcs(dump, online, cores),
        llc_level=level,
        llc_kib=kib,
    )
