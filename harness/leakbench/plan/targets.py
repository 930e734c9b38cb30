# SPDX-License-Identifier: MIT
"""The machines that a request names."""

from collections.abc import Iterator
from pathlib import Path

from leakbench.catalog.index import Catalog, check_name
from leakbench.hosts.lab import hostfile
from leakbench.hosts.local.target import LocalTarget
from leakbench.hosts.rtl.target import RtlTarget
from leakbench.hosts.target import Target
from leakbench.hosts.twin.target import TwinTarget
from leakbench.plan.request import Request


def twin(catalog: Catalog, name: str) -> TwinTarget:
    check_name(name, catalog.machines, "machine", "--machine")
    return TwinTarget(catalog.machines[name], catalog.defenses.values())


def lab_hosts(platform: str | None, names: list[str]) -> list[hostfile.HostFile]:
    found = hostfile.find(platform)
    for name in names:
        check_name(name, found, "host", "--machine")
    return [found[name] for name in dict.fromkeys(names or found)]


def _lab(catalog: Catalog, request: Request, dry_run: bool) -> Iterator[Target]:
    from leakbench.hosts.lab import typical
    from leakbench.hosts.lab.inventory import NoAnswer
    from leakbench.hosts.lab.target import LabTarget, TypicalTarget

    try:
        hosts = lab_hosts(request.platform, request.machines)
    except hostfile.Missing as error:
        if not dry_run:
            raise
        yield TypicalTarget(typical.host_file(request.platform), catalog, str(error))
        return
    for host in hosts:
        try:
            yield LabTarget(host, catalog, Path(request.folder))
        except NoAnswer as error:
            if not dry_run:
                raise
            yield TypicalTarget(host, catalog, str(error))


def targets(catalog: Catalog, request: Request, *, dry_run: bool = False) -> list[Target]:
    """In a dry run, a typical lab host stands in for one that is not there to ask."""
    check_name(request.platform, catalog.platforms, "platform", "--platform")
    if request.platform == "twin":
        return [twin(catalog, name) for name in dict.fromkeys(request.machines or catalog.machines)]
    if request.platform in hostfile.PLATFORMS:
        return list(_lab(catalog, request, dry_run))
    for name in request.machines:
        check_name(name, [request.platform], "machine", "--machine (twins need --platform twin)")
    return [RtlTarget() if request.platform == RtlTarget.name else LocalTarget()]
