# SPDX-License-Identifier: MIT
"""Hygiene settings as shell scripts."""

import shlex
from collections.abc import Collection, Mapping

from leakbench.catalog.manifests import Setting

# These loop over PATH=VALUE words. A file that the running kernel lacks is passed over.
# `read` goes a byte at a time, and a numeric sysctl ends after the first.
_EACH = """\
status=0
for pair in {pairs}; do
    file=${{pair%%=*}} wanted=${{pair#*=}}
    [ -e "$file" ] || continue
    now=$(cat "$file") || exit
    {body}
done
exit $status
"""
_SAVE = 'echo "$file=$now"'
# Firmware can lock a switch in the very position that is wanted, and any write then fails.
_WRITE = '[ "$now" = "$wanted" ] || echo "$wanted" > "$file" || status=1'
_VERIFY = '[ "$now" = "$wanted" ] || { echo "/$file is $now, not $wanted" >&2; status=1; }'

# Only masks that differ from the default are listed, so an interrupt that a driver requests
# during the run does not read as a failed restore.
_SAVE_INTERRUPTS = """\
[ -e proc/irq/default_smp_affinity ] || exit 0
read -r default < proc/irq/default_smp_affinity
echo "default=$default"
for file in proc/irq/*/smp_affinity; do
    [ -e "$file" ] && read -r now < "$file" || continue
    [ "$now" = "$default" ] || echo "$file=$now"
done
"""
# Timers, and queues that the kernel ties to a CPU, refuse the write.
_MOVE_INTERRUPTS = """\
for file in proc/irq/*/smp_affinity; do
    [ -e "$file" ] && { echo $mask > "$file"; } 2>/dev/null
done
exit 0
"""
_VERIFY_INTERRUPTS = """\
for file in proc/irq/*/smp_affinity; do
    [ -e "$file" ] && read -r now < "$file" || continue
    [ "${now#"${now%%[!0,]*}"}" = $mask ] && exit 0
done
# None has moved, which is right only if none can. Writing a mask over itself tells.
for file in proc/irq/*/smp_affinity; do
    [ -e "$file" ] && read -r now < "$file" || continue
    if { echo "$now" > "$file"; } 2>/dev/null; then
        echo "/$file is $now, not $mask" >&2
        exit 1
    fi
done
exit 0
"""
_RESTORE_INTERRUPTS = """\
for file in proc/irq/*/smp_affinity; do
    [ -e "$file" ] && read -r now < "$file" || continue
    wanted=$now
    for pair in $SAVED; do
        case $pair in default=* | "$file"=*) wanted=${pair#*=} ;; esac
    done
    [ "$now" = "$wanted" ] || { echo "$wanted" > "$file"; } 2>/dev/null
done
exit 0
"""


def enter(root: str) -> str:
    return f"cd {shlex.quote(root)} || exit\n"


def files(name: str, values: Mapping[str, str], root: str) -> Setting:
    """Sets files that hold one word each, by their paths under `root`."""
    pairs = " ".join(f"{path}={value}" for path, value in values.items())
    return Setting(
        name=name,
        save=enter(root) + _EACH.format(pairs=pairs, body=_SAVE),
        apply=enter(root) + _EACH.format(pairs=pairs, body=_WRITE),
        verify=enter(root) + _EACH.format(pairs=pairs, body=_VERIFY),
        restore=enter(root) + _EACH.format(pairs="$SAVED", body=_WRITE),
    )


def _mask(cpus: Collection[int]) -> str:
    """The kernel's format: hexadecimal, with a comma after every 32 bits."""
    bits = sum(1 << cpu for cpu in cpus)
    words = (f"{bits >> shift & 0xFFFFFFFF:08x}" for shift in range(max(cpus) // 32 * 32, -1, -32))
    return ",".join(words).lstrip("0")


def interrupts(cpus: Collection[int], root: str) -> Setting:
    """Sends to `cpus` every interrupt that will go."""
    start = f"{enter(root)}mask={_mask(cpus)}\n"
    return Setting(
        name="interrupt-affinity",
        save=enter(root) + _SAVE_INTERRUPTS,
        apply=start + _MOVE_INTERRUPTS,
        verify=start + _VERIFY_INTERRUPTS,
        restore=enter(root) + _RESTORE_INTERRUPTS,
    )
