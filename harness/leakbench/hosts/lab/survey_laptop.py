# SPDX-License-Identifier: MIT
"""What could keep a surveyed host off the network after a reboot."""

import re

from pydantic import BaseModel

from leakbench.hosts.lab.survey_boot import mapped_devices, mount_of
from leakbench.hosts.lab.survey_dump import Dump

_UNATTENDED = re.compile(r"\b(tpm2-device=|keyscript=|noauto\b|nofail\b)")


class Link(BaseModel):
    """A physical network interface that is up."""

    name: str
    driver: str
    wireless: bool
    out_of_tree: bool
    default_route: bool


class Laptop(BaseModel):
    passphrases: list[str] = []  # encrypted volumes with no key that the host can get by itself
    links: list[Link] = []
    out_of_tree: list[str] = []  # loaded modules that a kernel's source does not hold
    root_file_system: str = ""
    lid: str = ""  # open, closed, or empty if there is none
    lid_action: str = "ignore"
    battery: str = ""  # the kernel's word for its state, such as Discharging


def _variables(text: str) -> dict[str, str]:
    return dict(re.findall(r"(?m)^[ \t]*(\w+)[ \t]*=[ \t]*(.*?)[ \t]*$", text))


def _passphrases(dump: Dump) -> list[str]:
    unattended = set()
    for line in dump.lines("etc/crypttab"):
        name, _, key, options, *_ = [*line.split(), "", "", "", ""]
        if key not in ("", "none", "-") or _UNATTENDED.search(options):
            unattended.add(name)
    devices = mapped_devices(dump)
    return sorted({n for n, uuid in devices.items() if uuid.startswith("CRYPT-LUKS")} - unattended)


def _links(dump: Dump) -> list[Link]:
    routes = map(str.split, dump.lines("proc/net/route"))
    routed = {route[0] for route in routes if route[1:2] == ["00000000"]}
    return [
        Link(
            name=name,
            driver=_variables(device).get("DRIVER", ""),
            wireless="DEVTYPE=wlan" in dump.lines(f"sys/class/net/{name}/uevent"),
            out_of_tree="O" in dump.text(f"sys/class/net/{name}/device/driver/module/taint"),
            default_route=name in routed,
        )
        for name, device in dump.each("sys/class/net/*/device/uevent").items()
        # Some USB adapters never say "up".
        if dump.text(f"sys/class/net/{name}/operstate") in ("up", "unknown")
    ]


def _lid_action(dump: Dump) -> str:
    if not dump.exists("run/systemd/system"):
        return "ignore"
    drop_ins = dump.each("usr/lib/systemd/logind.conf.d/*") | dump.each(
        "etc/systemd/logind.conf.d/*"
    )
    texts = [dump.text("etc/systemd/logind.conf"), *(drop_ins[name] for name in sorted(drop_ins))]
    logind = _variables("\n".join(texts))
    return logind.get("HandleLidSwitchExternalPower") or logind.get("HandleLidSwitch") or "suspend"


def _battery(dump: Dump) -> str:
    supplies = map(_variables, dump.each("sys/class/power_supply/*/uevent").values())
    states = [
        supply["POWER_SUPPLY_STATUS"]
        for supply in supplies
        # A mouse has a battery too.
        if "POWER_SUPPLY_STATUS" in supply
        and supply.get("POWER_SUPPLY_TYPE", "Battery") == "Battery"
        and supply.get("POWER_SUPPLY_SCOPE") != "Device"
    ]
    return "Discharging" if "Discharging" in states else next(iter(states), "")


def read(dump: Dump) -> Laptop:
    lids = [text.split()[-1] for text in dump.each("proc/acpi/button/lid/*/state").values()]
    return Laptop(
        passphrases=_passphrases(dump),
        links=_links(dump),
        out_of_tree=sorted(re.findall(r"(?m)^(\S+) .*\(\w*O\w*\)$", dump.text("proc/modules"))),
        root_file_system=mount_of(dump, "/").kind,
        lid=next(iter(lids), ""),
        lid_action=_lid_action(dump),
        battery=_battery(dump),
    )
