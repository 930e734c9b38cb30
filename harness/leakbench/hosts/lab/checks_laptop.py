# SPDX-License-Identifier: MIT
"""What strands a laptop after a reboot. These are guesses, so the host file can overrule them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from leakbench.errors import suggest
from leakbench.hosts.lab.checks_boot import SECURE_BOOT
from leakbench.hosts.lab.survey_laptop import Laptop
from leakbench.preflight import Check


def _passphrase(laptop: Laptop) -> Check:
    if not laptop.passphrases:
        return Check("Disk passphrase", "none to type")
    found = f"{', '.join(laptop.passphrases)} would wait for one at each boot"
    fix = "Give the volume a key file in /etc/crypttab, or install without encryption."
    return Check("Disk passphrase", found, fix, "reboot")


def _wifi(laptop: Laptop) -> Check:
    wireless = [link for link in laptop.links if link.wireless]
    wired = [link for link in laptop.links if not link.wireless]
    fix = "Connect the host by cable, and use that address."
    if wireless and not wired:
        found = f"{wireless[0].name} is the only link, and may not come up before a login"
        return Check("Wi-Fi", found, fix, "reboot")
    if any(link.default_route for link in wireless):
        return Check("Wi-Fi", "a cable is in, but SSH may be going over Wi-Fi", fix)
    return Check("Wi-Fi", "not relied on")


def _drivers(laptop: Laptop) -> Check:
    what = "DKMS drivers"
    if laptop.root_file_system == "zfs":
        fix = "Install the host on a file system that Linux's own source holds, such as ext4."
        return Check(what, "the root is on ZFS, which a trial kernel lacks", fix, "reboot")
    routed = [link for link in laptop.links if link.default_route] or laptop.links
    if routed and all(link.out_of_tree for link in routed):
        found = f"{routed[0].name} needs {routed[0].driver}, which a trial kernel lacks"
        return Check(what, found, "Use an adapter that has a driver in Linux itself.", "reboot")
    if laptop.out_of_tree:
        found = f"a trial kernel lacks {', '.join(laptop.out_of_tree)}"
        return Check(what, found, "Make sure that the host can boot and be reached without.")
    return Check(what, "none loaded")


def _lid(laptop: Laptop) -> Check:
    if not laptop.lid or laptop.lid_action in ("ignore", "lock"):
        return Check("Lid", "ignored" if laptop.lid else "none")
    fix = (
        "Set HandleLidSwitch=ignore and HandleLidSwitchExternalPower=ignore in "
        "/etc/systemd/logind.conf."
    )
    found = f"{laptop.lid}; with it closed, logind's action is {laptop.lid_action}"
    return Check("Lid", found, fix, "reboot" if laptop.lid == "closed" else None)


def _battery(laptop: Laptop) -> Check:
    if laptop.battery == "Discharging":
        return Check("Battery", "discharging", "Plug the host in.", "reboot")
    return Check("Battery", laptop.battery.lower() or "none")


def findings(laptop: Laptop, accept: Sequence[str]) -> Iterator[Check]:
    checks = [check(laptop) for check in (_passphrase, _wifi, _drivers, _lid, _battery)]
    accepted = {name.lower() for name in accept}
    for check in checks:
        if check.fix and check.what.lower() in accepted:
            yield Check(check.what, f"{check.found} (accepted in the host file)")
        elif check.blocks:
            overrule = f" If it comes back regardless, add `accept: [{check.what}]` to its file."
            yield replace(check, fix=check.fix + overrule)
        else:
            yield check
    names = [*(check.what for check in checks), SECURE_BOOT]
    for name in accept:
        if name.lower() not in map(str.lower, names):
            found = f"'{name}' is not a check that can be overruled"
            yield Check("accept", found, f"Correct the host file: {suggest(name, names)}")
