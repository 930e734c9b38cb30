# SPDX-License-Identifier: MIT
"""What a lab guest holds and how it is set, to compare before and after a run."""

# What a host changes by itself, as it boots and keeps time.
_ITS_OWN = (
    r"^/(tmp|var/(log|cache|backups|tmp|lib/(systemd|apt/(periodic|daily_lock)|wtmpdb)))(/|$)"
    r"|/[.]sudo_as_admin_successful$"
    r"|/random-seed$|/efivars/(LoaderTime|MTC-|LoaderSystemToken|MemoryTypeInformation)"
)
_SETTINGS = """uname -rv; cat /proc/cmdline
cd /sys/devices/system/cpu; grep -s . online smt/control /proc/irq/default_smp_affinity
sysctl vm.swappiness kernel.randomize_va_space kernel.nmi_watchdog kernel.panic kernel.hostname
systemctl list-units --plain --no-legend --state=active '*.timer' cron.service | cut -d' ' -f1
pgrep -af 'leakbench|busybox' | grep -v pgrep
find /run /dev -name '*leakbench*.lease' -o -name 'leakbench-*'
"""
_LOADER = f"""find /boot /sys/firmware/efi/efivars -type f | grep -vE '{_ITS_OWN}' |
    grep -vE '/(vmlinuz|initrd|linux$)|[.](mod|efi|EFI|pf2)$' | xargs -d '\\n' md5sum
find /boot -type f -printf '%p %s\\n'
"""
_FILES = f"""find / /boot /boot/efi -xdev | grep -vE '{_ITS_OWN}'
find /run /dev /tmp /var/tmp /var/cache -name '*leakbench*'
find /etc -type f | xargs -d '\\n' md5sum
"""


def _lines(guest, script):
    guest.ssh("systemctl is-system-running --wait")
    return set(guest.ssh(script).stdout.splitlines())


def in_force(guest):
    """Its kernel, settings, processes, timers, /boot and boot variables."""
    return _lines(guest, _SETTINGS + _LOADER)


def whole(guest):
    """The same, with the name of every file and the content of /etc."""
    return _lines(guest, _SETTINGS + _LOADER + _FILES)
