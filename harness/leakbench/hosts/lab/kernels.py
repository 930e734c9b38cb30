# SPDX-License-Identifier: MIT
"""Putting a built kernel beside a host's own, and taking all of ours away again.

Kernels are kept in our own folder. The loader's partition is small, and the host needs it for its
upgrades, so only the kernel that boots next is copied there.
"""

from pathlib import Path
from shlex import quote

from leakbench.build.recipe import Recipe
from leakbench.errors import LeakbenchError
from leakbench.hosts.lab import sandbox
from leakbench.hosts.lab.loaders import Loader
from leakbench.hosts.lab.session import STATE, VOLATILE, Session

# One file for each release that we put there. It is empty until the kernel is whole.
RECORDS = f"{STATE}/kernels"
_KEPT = f"{STATE}/images"
_INITRAMFS = {
    # Debian 12's looks for the config in /boot alone.
    "mkinitramfs": """[ -e "/boot/config-$release" ] || [ ! -e "$kept/config" ] ||
    cp "$kept/config" "/boot/config-$release"
mkinitramfs -o "$kept/initrd" "$release\"""",
    # Debian's runs the loader's hooks, which would put our file in the host's own entry.
    "dracut": """unshare -m sh -ec '[ ! -d "$0" ] || mount -t tmpfs none "$0"; exec "$@"' \\
    /etc/initramfs/post-update.d dracut --force --kver "$release" "$kept/initrd\"""",
    "mkinitcpio": 'mkinitcpio -k "$release" -g "$kept/initrd"',
}
# A command whose connection has dropped may still be at work.
_ALONE = f"mkdir -p {VOLATILE}; exec 6> {VOLATILE}/kernels.lock; flock 6\n"


def release(kernel: Recipe) -> str:
    return (kernel.output / "release").read_text().strip()


def _names(name: str) -> str:
    return f'{_ALONE}release={quote(name)}; kept={_KEPT}/"$release" record={RECORDS}/"$release"\n'


def install(
    session: Session,
    loader: Loader,
    kernel: Recipe,
    initramfs_tool: str | None,
    armstub: Path | None,
) -> None:
    name = release(kernel)
    whole = f'{_names(name)}[ ! -d "$kept" ] || cat "$record"'
    if session.do("looking for the kernel", whole, timeout=1800) != kernel.key:
        # A kernel that does not fit leaves nothing behind to keep the disk full. Its modules are
        # copied, since a moved file keeps its SELinux label.
        script = f"""{_names(name)}mkdir -p {RECORDS}; : > "$record"
clear() {{ rm -rf "$kept" "/lib/modules/$release" "/boot/config-$release"; }}
clear; trap clear EXIT; trap exit HUP PIPE TERM
mkdir -p "$kept" /lib/modules
tar -xmf - -C "$kept"
cp -r "$kept/modules" "/lib/modules/$release"
rm -r "$kept/modules"
{_INITRAMFS[initramfs_tool] if initramfs_tool else ""}
rm -f "/boot/config-$release"
sync; echo {kernel.key} > "$record"; trap - EXIT"""
        parts = [(kernel.output / "boot", "."), (kernel.output / "modules", "modules")]
        with sandbox.archive(parts) as tar:
            session.do("installing the kernel", script, stdin=tar, timeout=1800)
    _stage(session, loader, name, armstub)


def install_own(session: Session, loader: Loader, name: str, initramfs_tool: str | None) -> None:
    """Make one of the host's own kernels ready for a trial boot, just as one of ours would be."""
    script = f"""{_names(name)}for image in "/boot/vmlinuz-$release" "/lib/modules/$release/vmlinuz"
do [ ! -e "$image" ] || break; done
[ -e "$image" ] || {{ echo gone; exit; }}
cmp -s "$image" "$kept/image" && [ -s "$record" ] && exit
mkdir -p {RECORDS} "$kept"; : > "$record"
cp "$image" "$kept/image"
{_INITRAMFS[initramfs_tool] if initramfs_tool else ""} >&2
sync; echo own > "$record\""""
    if session.do("making an initramfs", script, timeout=1800) == "gone":
        raise LeakbenchError(
            f"{session.host.name} no longer has its kernel {name}; install that again, or measure "
            "everything on the new one with another --out"
        )
    _stage(session, loader, name, None)


def _stage(session: Session, loader: Loader, name: str, armstub: Path | None) -> None:
    script = f"""{_names(name)}all={quote(str(loader.images))}; images=$all/$release
trap 'rm -rf "$all"' EXIT; trap exit HUP PIPE TERM
if ! cmp -s "$record" "$images/whole" || [ "$record" -nt "$images/whole" ]; then
    rm -rf "$all"; mkdir -p "$images"
    cp -r "$kept/." "$images"; sync; cp "$record" "$images/whole"
fi
{'cat > "$images/armstub.bin"' if armstub else ""}
trap - EXIT"""
    session.do(f"copying the kernel to {loader.images.parent}", script, stdin=armstub, timeout=900)


def unstage(loader: Loader) -> str:
    """A script that leaves the loader's partition as it was."""
    return f"{_ALONE}{loader.disarm()}rm -rf {quote(str(loader.images))}\nexec 6>&-\n"


def remove(session: Session, loader: Loader | None) -> None:
    script = f"""{unstage(loader) if loader else ""}for record in {RECORDS}/*-leakbench-*; do
    [ ! -e "$record" ] || rm -rf "/lib/modules/${{record##*/}}" "/boot/config-${{record##*/}}"
done
"""
    session.do("removing kernels", script, timeout=900)
