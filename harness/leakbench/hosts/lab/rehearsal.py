# SPDX-License-Identifier: MIT
"""Trying each step of a trial boot with the host's own kernel, before anything is built."""

from collections.abc import Iterator

from leakbench.errors import LeakbenchError
from leakbench.hosts.lab import boots, expiry, kernels, restore, scheduled
from leakbench.hosts.lab.inventory import Inventory
from leakbench.hosts.lab.loaders import Entry
from leakbench.hosts.lab.session import Session
from leakbench.hosts.lab.ssh import Connection
from leakbench.preflight import Check

_WHAT = "Rehearsal"


def findings(inventory: Inventory) -> list[Check]:
    """It reboots the host into our entry and out of it, and hands it back."""
    found: list[Check] = []
    try:
        try:
            for step in _steps(inventory):
                found.append(Check(_WHAT, step))
        finally:
            restore.hand_back(inventory)
    except LeakbenchError as error:
        fix = "A run would fail there too. Mend that, run `leakbench restore`, and rehearse again."
        found.append(Check(_WHAT, str(error), fix, "reboot"))
    return found


def _steps(inventory: Inventory) -> Iterator[str]:
    survey, loader = inventory.survey, restore.loader_of(inventory.survey)
    assert loader
    with Connection(inventory.host) as connection:
        session = Session(connection)
        session.acquire(wait=False)
        inventory.borrow(session)
        expiry.arm(session, loader)
        scheduled.pause(session)
        tool = survey.initramfs_tool if survey.uses_initramfs else None
        kernels.install_own(session, loader, survey.release, tool)
        yield f"{tool} made an initramfs, and it fits" if tool else "the kernel fits"
        # Its entry stays, as it would after a kernel that never let us in.
        boots.start_trial(
            session, loader, Entry(survey.release, bool(tool), survey.cmdline, []), "rehearsal"
        )
        yield f"{survey.loader} booted {survey.release} from our entry"
        boots.into_default(session, None)
        yield "the next reset brought the default kernel back"
