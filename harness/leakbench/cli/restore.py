# SPDX-License-Identifier: MIT
"""`leakbench restore`."""

from typing import Annotated

import typer

from leakbench.errors import BadInput


def restore(
    platform: Annotated[str | None, typer.Option(help="Only this platform's hosts.")] = None,
    machine: Annotated[list[str] | None, typer.Option(help="Only this host. Repeats.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Even if another run holds it.")] = False,
) -> None:
    """Put lab hosts back on their own kernel and settings, and remove all that we installed."""
    from leakbench.catalog.index import check_name
    from leakbench.hosts.lab import hostfile
    from leakbench.hosts.lab import restore as restoring
    from leakbench.hosts.lab.inventory import Inventory
    from leakbench.plan.targets import lab_hosts

    if platform:
        check_name(platform, hostfile.PLATFORMS, "lab platform", "--platform")
    hosts = lab_hosts(platform, machine or [])
    if not hosts:
        raise BadInput(f"there are no host files in {hostfile.folder()}, so nothing to restore")
    for host in hosts:
        hostfile.require_dedicated(host)
    for host in hosts:
        restoring.hand_back(Inventory(host), remove=True, force=force)
        typer.echo(f"{host.name}: on its default kernel, with nothing of leakbench's left")
