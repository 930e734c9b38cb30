# SPDX-License-Identifier: MIT
"""Recipes for what a twin needs: its kernel, the QEMU plugin and the initramfs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from leakbench import paths
from leakbench.build import debian, guests, root
from leakbench.build import kernel as linux
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Fingerprinted, Recipe
from leakbench.catalog import fitting, parts
from leakbench.catalog.machines import Machine

CFLAGS = "-O2 -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter"
PLUGIN_API = 7
_HEADER = "include/plugins/qemu-plugin.h"
_QEMU = {
    "x86_64": "qemu-system-x86/backports",
    "aarch64": "qemu-system-arm/backports",
    "riscv64": "qemu-system-riscv/backports",
}
_FILES = {
    "x86_64": "qemu/x86_*.c",
    "aarch64": "qemu/aarch64.c qemu/arm_*.c",
    "riscv64": "qemu/riscv64.c",
}
# Zydis and Capstone decode instructions, and Unicorn runs those of a transient window.
_LIBRARIES = {"x86_64": ("libzydis-dev", "libunicorn-dev"), "aarch64": ("libcapstone-dev",)}
_LINKED = {"x86_64": "/tmp/unicorn.o -lZydis -lm", "aarch64": "-lcapstone"}
# So that the parts' hooks end up inside the model's few hot functions.
_INLINING = (
    "--param max-inline-insns-auto=200 --param inline-unit-growth=1000 -fno-tree-slp-vectorize"
)
# Unicorn has functions named like QEMU's and GLib's, so all but its API must be made local.
_ISOLATE_UNICORN = """gcc -r -u uc_open -l:libunicorn.a -o /tmp/unicorn.o
objcopy --wildcard --keep-global-symbol='uc_*' /tmp/unicorn.o"""


def sources() -> Path:
    return paths.shipped() / "platforms" / "twin"


def kernel(
    machine: Machine,
    fragments: Sequence[Path] = (),
    series: Mapping[str, Path] | None = None,
    source: Fingerprinted | None = None,
) -> Recipe:
    if "kvm" in machine.mechanisms:
        return guests.kernel(fragments, series or {}, source)
    own = [sources() / "kernel" / f"{name}.config" for name in ("base", machine.arch)]
    return linux.image(ARCHES[machine.arch], [*own, *fragments], series or {}, source)


def plugin_header() -> Recipe:
    """include/plugins/qemu-plugin.h, which is in no binary package."""
    return debian.source("qemu/backports", [_HEADER], of="qemu-system-common/backports")


def _api_check() -> Recipe:
    script = f"""api=$(sed -n 's/^#define QEMU_PLUGIN_VERSION //p' /run/in/header/{_HEADER})
[ "$api" != {PLUGIN_API} ] || exit 0
qemu=$(dpkg-query -W -f '${{Version}}' qemu-system-common)
echo "error: QEMU $qemu has plugin API $api, and the twin needs {PLUGIN_API}"
exit {root.MISFIT_STATUS}
"""
    return Recipe("twin-api", script, {"header": plugin_header()}, seconds=1)


def compile_parts(fitted: Mapping[str, parts.Part], cc: str) -> tuple[str, dict[str, Path]]:
    """Commands that leave /tmp/part-SOCKET.o, and their inputs. The model is in /run/in/model."""
    # A hook with a misspelt name would otherwise never be called.
    flags = "-Imodel -Werror=missing-prototypes"
    lines = (
        f"{cc} {flags} -DPART={socket} -c parts/{part.name}/{parts.SOURCE} -o /tmp/part-{socket}.o"
        for socket, part in fitted.items()
    )
    inputs = {f"parts/{part.name}": part.folder for part in fitted.values()}
    return "\n".join(["cd /run/in", *lines]), inputs


def plugin(machine: Machine) -> Recipe:
    """twin.so, for the controller's own architecture. It brings QEMU into the Debian root."""
    fitted = {each.socket: each.part for each in fitting.fitted(machine)}
    cc = f"gcc {CFLAGS} -flto -fPIC -fvisibility=hidden -fno-plt {_INLINING}"
    compiled, folders = compile_parts(fitted, cc)
    watched = sum(
        1 << fitting.SOCKETS.index(socket)
        for socket, part in fitted.items()
        if part.folder.parent != sources() / "parts"
    )
    files = "model/*.c qemu/{accesses,adapter,channel,counters,guest_state,spans,translation}.c"
    files += f" /tmp/part-*.o {_FILES[machine.arch]}"
    script = f"""{compiled}
{_ISOLATE_UNICORN if machine.arch == "x86_64" else ""}
{cc} -shared -DWATCHED={watched} -Iheader/include/plugins \\
    $(pkg-config --cflags glib-2.0) {files} {_LINKED.get(machine.arch, "")} -o /run/out/twin.so
"""
    inputs: dict[str, Path | Recipe] = {
        name: sources() / name for name in ("model", "qemu", "agent/hypercall.h")
    }
    inputs |= {**folders, "header": plugin_header()}
    packages = [_QEMU[machine.arch], "gcc", "libc6-dev", "libglib2.0-dev", "pkgconf"]
    packages += _LIBRARIES.get(machine.arch, ())
    name = f"twin-plugin-{machine.arch}"
    return Recipe(name, script, inputs, tuple(packages), seconds=20, check=_api_check())


def initramfs(machine: Machine) -> Recipe:
    """The agent as init, and BusyBox, in a merged-/usr tree."""
    arch = ARCHES[machine.arch]
    script = f"""mkdir -p usr/bin usr/sbin usr/lib usr/lib64 dev proc sys tmp
for name in bin sbin lib lib64; do ln -s usr/$name $name; done
{arch.cc} {CFLAGS} -static -s /run/in/agent/agent.c -o init
cp /run/in/busybox/usr/bin/busybox usr/bin/
ln -s busybox usr/bin/sh
chmod -R u=rwx,go=rx .
find . -exec touch -h -d @0 {{}} +
find . | LC_ALL=C sort | cpio -o -H newc -R 0:0 --reproducible > /run/out/initramfs
"""
    inputs: dict[str, Path | Recipe] = {
        "agent": sources() / "agent",
        "busybox": debian.binaries(arch, ["busybox-static"]),
    }
    return Recipe(f"twin-initramfs-{arch.name}", script, inputs, ("cpio", *arch.compiler_packages))


def runtime(machine: Machine) -> list[Recipe]:
    """Everything but the kernel."""
    return [plugin(machine), initramfs(machine)]
