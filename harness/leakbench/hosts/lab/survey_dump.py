# SPDX-License-Identifier: MIT
"""The one read-only script that surveys a host, and its output as a table of files.

The host may be slow to fork and short of tools, so one `head` prints all the files, and the
shell itself looks for paths. The output of a command is a section whose name starts with '@'.
"""

import re
import shlex
from collections.abc import Mapping

from leakbench.errors import LeakbenchError

_SCRIPT = r"""
export LC_ALL=C
cd "$root/" || exit
section() { printf '\n==> @%s <==\n' "$1"; }
program() {
    for folder in usr/local/sbin usr/local/bin usr/sbin usr/bin sbin bin; do
        found=$folder/$1
        [ -x "$found" ] && return
    done
    return 1
}
cpu=sys/devices/system/cpu
efi=sys/firmware/efi/efivars
tree=sys/firmware/devicetree/base
read -r release < proc/sys/kernel/osrelease

head -v -c 4000000 \
    proc/cpuinfo proc/cmdline proc/mounts proc/filesystems proc/net/route \
    proc/sys/kernel/osrelease proc/sys/kernel/random/boot_id proc/sys/kernel/perf_user_access \
    proc/sys/kernel/version run/systemd/inhibit/*[0-9] \
    $efi/db-* $efi/MokListRT-* sys/firmware/efi/mok-variables/MokListRT \
    proc/acpi/button/lid/*/state proc/irq/default_smp_affinity \
    etc/machine-id etc/crypttab etc/systemd/logind.conf \
    usr/lib/systemd/logind.conf.d/*.conf etc/systemd/logind.conf.d/*.conf \
    $cpu/online $cpu/smt/control $cpu/vulnerabilities/* \
    $cpu/cpu[0-9]*/online $cpu/cpu[0-9]*/cpu_capacity \
    $cpu/cpu[0-9]*/topology/thread_siblings_list $cpu/cpu[0-9]*/topology/physical_package_id \
    $cpu/cpu[0-9]*/cache/index*/level $cpu/cpu[0-9]*/cache/index*/shared_cpu_list \
    $cpu/cpu0/cache/index*/size sys/devices/cpu_core/cpus \
    $cpu/cpu0/thermal_throttle/core_throttle_count \
    $cpu/cpufreq/policy*/scaling_available_governors $cpu/cpufreq/boost $cpu/intel_pstate/no_turbo \
    sys/devices/cpu_atom/cpus sys/devices/system/clocksource/clocksource0/current_clocksource \
    sys/bus/event_source/devices/arm*/type \
    sys/fs/resctrl/schemata sys/fs/resctrl/info/*/cbm_mask sys/fs/resctrl/info/*/num_closids \
    sys/kernel/security/lockdown sys/module/msr/parameters/allow_writes \
    sys/hypervisor/type sys/class/dmi/id/sys_vendor sys/class/dmi/id/product_name \
    sys/firmware/dmi/tables/DMI $tree/hypervisor/compatible \
    sys/class/watchdog/*/identity sys/class/power_supply/*/uevent \
    sys/class/net/*/operstate sys/class/net/*/uevent sys/class/net/*/device/uevent \
    sys/class/net/*/device/driver/module/taint sys/block/dm-*/dm/name sys/block/dm-*/dm/uuid \
    $efi/SecureBoot-* $efi/LoaderInfo-* \
    $tree/model $tree/compatible $tree/system/linux,revision $tree/chosen/u-boot,version \
    boot/firmware/config.txt boot/firmware/autoboot.txt boot/config.txt boot/autoboot.txt \
    boot/grub/grub.cfg boot/grub2/grub.cfg 2>/dev/null

section config
[ ! -e proc/config.gz ] || gzip -dc proc/config.gz 2>/dev/null
if [ $? != 0 ] || [ ! -e proc/config.gz ]; then
    for file in "boot/config-$release" "lib/modules/$release/config" \
        "lib/modules/$release/build/.config"; do
        [ -s "$file" ] && cat "$file" && break
    done
fi

section paths
for path in sys/firmware/efi boot/firmware/config.txt boot/config.txt \
    boot/loader/entries efi/loader/entries boot/efi/loader/entries \
    boot/EFI/systemd efi/EFI/systemd boot/efi/EFI/systemd \
    boot/initr* boot/*/*/initrd* efi/*/*/initrd* boot/efi/*/*/initrd* boot/firmware/initr* \
    $tree/chosen/linux,initrd-start run/initramfs run/systemd/system \
    sys/devices/platform/soc/soc:firmware/get_throttled \
    dev/cpu/0/msr lib/modules/"$release"/kernel/arch/x86/kernel/msr.ko*; do
    [ -e "$path" ] && printf '%s\n' "$path"
done

section programs
for name in flock setsid unshare chroot tar bootctl mkinitramfs dracut mkinitcpio \
    grub-reboot grub-editenv grub-probe grub-mkrelpath \
    grub2-reboot grub2-editenv grub2-probe grub2-mkrelpath; do
    program $name && echo $name
done

section irqbalance
grep -lsx irqbalance proc/[0-9]*/comm

section boot-path
[ -e sys/firmware/efi ] && program bootctl && "$found" --print-boot-path 2>/dev/null

set --
for folder in var/lib boot boot/firmware boot/efi efi lib/modules; do
    [ -d $folder ] && set -- "$@" $folder
done
section free
[ $# = 0 ] || stat -f -c '%n %a %S' "$@" 2>/dev/null

# Last: looking at the EFI system partition may have mounted it, and loaded its driver.
echo; head -v -c 4000000 proc/modules 2>/dev/null

section arch
uname -m
section tools
"""
_HEADER = re.compile(rb"(?:\A|\n)==> ([^\n]+) <==\n")


def script(tools: Mapping[str, str], root: str) -> str:
    tests = (
        f'[ -e "$root"{shlex.quote(path)} ] && echo {index}\n'
        for index, path in enumerate(tools.values())
    )
    return f"root={shlex.quote(root.rstrip('/'))}{_SCRIPT}{''.join(tests)}section end\n"


class Dump:
    """Files by their path, without its first slash. One that is missing reads as empty."""

    def __init__(self, output: bytes) -> None:
        parts = _HEADER.split(output)
        names = (name.decode(errors="replace") for name in parts[1::2])
        self._files = dict(zip(names, parts[2::2], strict=True))
        if "@end" not in self._files:
            raise LeakbenchError("the survey of the host was cut short; run the command again")

    def raw(self, path: str) -> bytes:
        return self._files.get(path, b"")

    def text(self, path: str) -> str:
        return self.raw(path).decode(errors="replace").strip("\0\n\t ")

    def each(self, pattern: str) -> dict[str, str]:
        """The files that match a pattern and are not empty, by what its one '*' stands for."""
        matcher = re.compile(re.escape(pattern).replace(r"\*", "([^/]*)"))
        matches = filter(None, map(matcher.fullmatch, self._files))
        return {match[1]: text for match in matches if (text := self.text(match[0]))}

    def lines(self, path: str) -> list[str]:
        return self.text(path).splitlines()

    def exists(self, prefix: str) -> bool:
        """Whether a path that the script looked for is this one, or is inside it."""
        return any(f"{path}/".startswith(f"{prefix}/") for path in self.lines("@paths"))
