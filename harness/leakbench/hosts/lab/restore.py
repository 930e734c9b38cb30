# SPDX-License-Identifier: MIT
"""Handing a lab host back: its settings, its own kernel and, if asked, its disk space."""

from leakbench.hosts.base import HostLost
from leakbench.hosts.lab import boots, expiry, kernels, sandbox, scheduled
from leakbench.hosts.lab.inventory import Inventory
from leakbench.hosts.lab.loaders import LOADERS, Loader
from leakbench.hosts.lab.session import STATE, VOLATILE, InUse, Session
from leakbench.hosts.lab.ssh import Connection
from leakbench.hosts.lab.survey import Survey


def loader_of(survey: Survey) -> Loader | None:
    return LOADERS[survey.loader](survey.loader_folder) if survey.loader else None


def hand_back(inventory: Inventory, *, remove: bool = False, force: bool = False) -> None:
    with Connection(inventory.host) as connection:
        session = Session(connection)
        try:
            try:
                _put_back(session, inventory.survey, remove=remove, force=force)
            except boots.Gone:
                raise
            except HostLost:
                # A run may end in the middle of a reboot.
                _put_back(session, inventory.survey, remove=remove, force=force)
        except InUse:
            # The run that holds the lease now has restored the host, and will hand it back.
            if remove:
                raise
        else:
            inventory.borrowed.unlink(missing_ok=True)


def _put_back(session: Session, survey: Survey, *, remove: bool, force: bool) -> None:
    session.acquire(wait=False, force=force)
    # A loader that we never armed may lack the tools to ask.
    armed = session.do("looking for kernels", f"[ ! -d {kernels.RECORDS} ] || echo yes")
    loader = loader_of(survey) if armed else None
    if loader:
        session.do("clearing the loader", kernels.unstage(loader), timeout=1800)
    lingering = bool(loader and session.do("reading the loader", loader.lingering()))
    try:
        # First, since a reboot resets every setting, even one that cannot be put back.
        boots.into_default(session, None, anew=lingering)
    except boots.Refused:
        sandbox.recover(session)
        raise
    sandbox.recover(session)
    session.do("resuming scheduled work", expiry.DISARM + scheduled.RESUME)
    if remove:
        kernels.remove(session, loader)
        ours = f"{STATE} {VOLATILE} {VOLATILE}.lease {VOLATILE}.lock"
        session.do("removing our files", f"rm -rf {ours}; sync", timeout=900)
    else:
        session.release()
