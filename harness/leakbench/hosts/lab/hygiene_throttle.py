# SPDX-License-Identifier: MIT
"""Whether heat or a weak supply slowed the CPUs during a run."""

from collections.abc import Sequence

from leakbench.formats.cpuinfo import number
from leakbench.hosts.lab.hygiene_scripts import enter

# An episode that began before the run is already counted, and shows only in the total time.
# The Pi's hwmon driver has the firmware's sticky bits cleared every two seconds, but it logs
# each fall in voltage.
_SCRIPT = """\
for cpu in {cpus}; do
    folder=sys/devices/system/cpu/cpu$cpu/thermal_throttle
    for file in $folder/*_throttle_count $folder/*_throttle_total_time_ms; do
        [ -e "$file" ] && read -r value < "$file" && echo "cpu$cpu/${{file##*/}} $value"
    done
done
file=sys/devices/platform/soc/soc:firmware/get_throttled
if [ -e $file ] && read -r value < $file; then
    echo "get_throttled $value"
    echo "undervoltage $(dmesg 2>/dev/null | grep -ci 'under-*voltage detected')"
fi
exit 0
"""
_PI_BITS = ("under-voltage", "a capped frequency", "throttling", "its soft temperature limit")
_STICKY_SHIFT = 16


def script(cpus: Sequence[int], root: str) -> str:
    return enter(root) + _SCRIPT.format(cpus=" ".join(map(str, cpus)))


def _readings(text: str) -> dict[str, int]:
    rows = (row for row in map(str.split, text.splitlines()) if len(row) == 2)
    values = {name: number(value, 16 if name == "get_throttled" else 10) for name, value in rows}
    return {name: value for name, value in values.items() if value is not None}


def throttled(before: str, after: str) -> str | None:
    """Why a run is void, given the script's output before and after it."""
    old, new = _readings(before), _readings(after)
    first, last = old.pop("get_throttled", 0), new.pop("get_throttled", 0)
    # A live bit at either end counts. A sticky bit counts only if the run set it.
    bits = first | last | (last & ~first) >> _STICKY_SHIFT
    if causes := [cause for bit, cause in enumerate(_PI_BITS) if bits >> bit & 1]:
        return f"the Pi's firmware reported {' and '.join(causes)}"
    for name, value in new.items():
        if value > old.get(name, value):
            if name == "undervoltage":
                return "the Pi's kernel logged under-voltage"
            return f"thermal throttling: {name} rose from {old[name]} to {value}"
    return None
