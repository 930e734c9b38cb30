# SPDX-License-Identifier: MIT
"""Booting a kernel once. Each loader forgets the choice before the kernel starts, so any reset
brings the default kernel back. Our images lie where no loader's own tools look for kernels.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from shlex import join, quote

from leakbench.hosts.lab.session import STATE

_WORD = re.compile(r'(?:[^\s"]|"[^"]*")+')
_FROM_LOADER = ("BOOT_IMAGE=", "initrd=")
_EFI_VARIABLE = "/sys/firmware/efi/efivars/Loader{}-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"


@dataclass(frozen=True)
class Entry:
    release: str
    initramfs: bool
    default_cmdline: str
    parameters: Sequence[str]
    armstub: bool = False
    boot_timeout: int = 300

    @property
    def words(self) -> list[str]:
        """The default command line with ours added, before any arguments for init."""
        kept = [w for w in _WORD.findall(self.default_cmdline) if not w.startswith(_FROM_LOADER)]
        at = kept.index("--") if "--" in kept else len(kept)
        return [*kept[:at], *self.parameters, *kept[at:]]


def _write(path: str, command: str) -> str:
    """On a full disk the old file stays whole."""
    return f"{command} > {path}.new || {{ rm -f {path}.new; exit 1; }}\nmv {path}.new {path}\n"


def _lines(*lines: str) -> str:
    return f"printf '%s\\n' {join(lines)}"


class Loader(ABC):
    """Shell scripts for one boot loader. Each may run twice."""

    reboot = "reboot"
    changes: str

    def __init__(self, folder: str, state: str = STATE) -> None:
        self.folder = PurePosixPath(folder)
        self._state = quote(state)

    @property
    def images(self) -> PurePosixPath:
        return self.folder / "leakbench"

    def _path(self, name: str) -> str:
        return quote(str(self.folder / name))

    @abstractmethod
    def arm(self, entry: Entry) -> str: ...

    @abstractmethod
    def disarm(self) -> str:
        """Leave the loader's files and variables as they were before `arm`."""

    def lingering(self) -> str:
        """Prints something if only another boot can clear a trace of our entry."""
        return ":"


class Grub(Loader):
    """The entry goes in custom.cfg, after all others, so the default keeps its number."""

    changes = "add an entry to GRUB's custom.cfg, and set next_entry"
    _BEGIN, _END = "### BEGIN leakbench", "### END leakbench"

    @property
    def images(self) -> PurePosixPath:
        return self.folder.parent / "leakbench"

    def _tool(self, name: str) -> str:
        return f"{self.folder.name}-{name}"  # grub-reboot, or grub2-reboot

    @property
    def _edit(self) -> str:
        return f"{self._tool('editenv')} {self._path('grubenv')}"

    def arm(self, entry: Entry) -> str:
        here, custom = quote(str(self.images / entry.release)), self._path("custom.cfg")
        # GRUB quotes as the shell does, and puts double quotes back around a word with spaces.
        words = " ".join("'" + w.replace('"', "").replace("'", "'\\''") + "'" for w in entry.words)
        boot = "if initrd $place/initrd; then boot; fi" if entry.initramfs else "boot"
        menu = _lines(
            "    search --no-floppy --fs-uuid --set=root $uuid",
            f"    if linux $place/image {words}; then",
            f"        {boot}",
            "    fi",
            "    reboot",
            "}",
            self._END,
        )
        head = _lines(self._BEGIN, "menuentry 'leakbench, once' --id leakbench {")
        found = '''printf "    set uuid='%s'\\n    set place='%s'\\n" "$uuid" "$place"'''
        theirs = f"[ ! -e {custom} ] || sed '$a\\' {custom}"
        return (
            f"{self.disarm()}uuid=$({self._tool('probe')} --target=fs_uuid {here})\n"
            f"place=$({self._tool('mkrelpath')} {here})\n"
            + _write(custom, f"{{ {theirs} && {head} && {found} && {menu}; }}")
            + f"{self._tool('reboot')} leakbench\n"
            f"{self._edit} list | grep -qx next_entry=leakbench\n"
        )

    def disarm(self) -> str:
        custom, edit = self._path("custom.cfg"), self._edit
        without = _write(custom, f"sed '/^{self._BEGIN}$/,/^{self._END}$/d' {custom}")
        # GRUB clears the variable by leaving it empty.
        return f"""if {edit} list | grep -qxE 'next_entry=(leakbench)?'; then
    {edit} unset next_entry
fi
if grep -qsx '{self._BEGIN}' {custom}; then
{without}[ -s {custom} ] || rm {custom}
fi
"""


class SystemdBoot(Loader):
    """The default is pinned meanwhile: by its sorting rules, or @saved, it could become ours."""

    changes = "add loader/entries/leakbench.conf, pin the default entry, and set a one-shot entry"

    def _variable(self, name: str) -> str:
        # Four bytes of attributes, then UTF-16. Through cat, because efivarfs cannot seek.
        return f"$(cat {_EFI_VARIABLE.format(name)} 2> /dev/null | tail -c +5 | tr -d '\\000')"

    def arm(self, entry: Entry) -> str:
        place, saved = f"/leakbench/{entry.release}", f"{self._state}/loader-default"
        lines = ["title leakbench, once", f"linux {place}/image"]
        lines += [f"initrd {place}/initrd"] * entry.initramfs
        lines += [f"options {' '.join(entry.words)}"]
        # What booted is the default, unless it is an earlier trial.
        good = f"{self._state}/loader-good"
        return (
            f"{self.disarm()}booted={self._variable('EntrySelected')}\n"
            f'case $booted in leakbench*) ;; *) echo "$booted" > {good} ;; esac\n'
            + _write(saved, f'echo "{self._variable("EntryDefault")}"')
            + f"read good < {good}\n"
            + 'bootctl set-default "${good:?the loader does not say which entry booted}"\n'
            + f"mkdir -p {self._path('loader/entries')}\n"
            + _write(self._path("loader/entries/leakbench.conf"), _lines(*lines))
            + "bootctl set-oneshot leakbench.conf\n"
        )

    def disarm(self) -> str:
        saved = f"{self._state}/loader-default"
        once = self._variable("EntryOneShot")
        return f"""[ "{once}" != leakbench.conf ] || bootctl set-oneshot ''
rm -f {self._path("loader/entries/leakbench.conf")}
if [ -e {saved} ]; then bootctl set-default "$(cat {saved})"; rm {saved}; fi
"""

    def lingering(self) -> str:
        # After a fall-back, its read-only list of what it found at boot still has our entry.
        return f'case "{self._variable("Entries")}" in *leakbench.conf*) echo listed ;; esac'


class Tryboot(Loader):
    """config.txt is never touched, so the modified stub serves the trial boot alone."""

    reboot = "reboot '0 tryboot'"
    changes = "write tryboot.txt"
    _MARK = "# leakbench, once"
    _FOR_STUB = ("enable_gic=1", "arm_peri_high=0")

    def arm(self, entry: Entry) -> str:
        prefix = f"leakbench/{entry.release}/"
        tryboot, theirs = self._path("tryboot.txt"), self._path("tryboot.txt.before-leakbench")
        lines = ["", self._MARK, "[all]", "arm_64bit=1", f"os_prefix={prefix}", "kernel=image"]
        lines += ["cmdline=cmdline.txt", "auto_initramfs=0"]
        lines += [f"kernel_watchdog_timeout={2 * entry.boot_timeout}"]
        lines += ["initramfs initrd followkernel"] * entry.initramfs
        lines += [f"armstub=/{prefix}armstub.bin", *self._FOR_STUB] * entry.armstub
        # Without a device tree there, the firmware ignores the prefix. The host has those of its
        # own kernel, and its add-on boards' overlays.
        trees = f"""(cd {quote(str(self.folder))}; mkdir -p {quote(prefix)}overlays
for file in bcm27*.dtb overlays/*; do
    [ ! -f "$file" ] || [ -e {quote(prefix)}"$file" ] || cp "$file" {quote(prefix)}"$file"
done)
"""
        # Raspberry Pi OS's initramfs would stop the first watchdog.
        words = quote(" ".join([*entry.parameters, "watchdog_disarm=0"]))
        # The firmware adds words of its own to /proc/cmdline, so start from the file.
        cmdline = f"""printf '%s %s\\n' "$(head -n 1 {self._path("cmdline.txt")} | tr -d '\\r')" """
        config = f"grep -vE '^[[:space:]]*(initramfs|ramfsfile)' {self._path('config.txt')}"
        return (
            f"{self.disarm()}[ -s {self._path('cmdline.txt')} ]\n"
            f"[ ! -e {tryboot} ] || mv {tryboot} {theirs}\n"
            + trees
            + _write(self._path(f"{prefix}cmdline.txt"), cmdline + words)
            + _write(tryboot, f"{{ {config} && {_lines(*lines)}; }}")
        )

    def disarm(self) -> str:
        tryboot, theirs = self._path("tryboot.txt"), self._path("tryboot.txt.before-leakbench")
        return f"""if grep -qsx '{self._MARK}' {tryboot}; then rm {tryboot}; fi
if [ -e {theirs} ]; then mv {theirs} {tryboot}; fi
"""


LOADERS: dict[str, type[Loader]] = {"grub": Grub, "systemd-boot": SystemdBoot, "tryboot": Tryboot}
