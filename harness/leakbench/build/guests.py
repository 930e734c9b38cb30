# SPDX-License-Identifier: MIT
"""Recipes for what a host needs to run KVM guests."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from leakbench import paths
from leakbench.build import debian
from leakbench.build import kernel as linux
from leakbench.build.arch import ARCHES
from leakbench.build.compiler import CFLAGS, Compiler
from leakbench.build.programs import BIN, SHARE
from leakbench.build.recipe import Fingerprinted, Recipe

RUN = f"{BIN}/leakbench-guest"
PAIR = f"{BIN}/leakbench-pair"
_FOLDER = f"/run/out{SHARE}/guest"
_ARCH = ARCHES["x86_64"]


def kernel(
    fragments: Sequence[Path], series: Mapping[str, Path], source: Fingerprinted | None = None
) -> Recipe:
    """The twin's kernel, able both to run guests and to be one."""
    folder = paths.shipped() / "platforms" / "twin" / "kernel"
    own = [folder / f"{name}.config" for name in ("base", _ARCH.name, "kvm")]
    recipe = linux.image(_ARCH, [*own, *fragments], series, source)
    # Its options change most objects, so sharing a workspace would rebuild both kernels in turn.
    return replace(recipe, name=f"{recipe.name}-kvm", workspace=f"{recipe.workspace}-kvm")


def trees(image: Recipe, boot: Sequence[str], checks: Sequence[str] = ()) -> list[Recipe]:
    """Debian's QEMU, and the commands that boot `image` in it and check what `boot` turns on."""
    script = f"""install -D /run/in/lib/guest/run.sh /run/out{RUN}
install -D /run/in/lib/guest/init.sh {_FOLDER}/init
cp /run/in/boot /run/in/check {_FOLDER}
{_ARCH.cc} {CFLAGS} -static -s -I/run/in/lib /run/in/lib/{{guest/pair,cpu}}.c -o /run/out{PAIR}
"""
    tools = Compiler.of(_ARCH).recipe("guest-tools", script, {}, [])
    copy = f"install -D -m 644 /run/in/kernel/image {_FOLDER}/image"
    check = "".join(f"({each}\n) < /dev/null >&2 || exit\n" for each in checks)
    texts = {"boot": " ".join(boot).encode(), "check": check.encode()}
    return [
        debian.binaries(_ARCH, ["qemu-system-x86", "qemu-system-data", "seabios"]),
        Recipe("guest-image", copy, {"kernel": image}, seconds=1),
        replace(tools, inputs={**tools.inputs, **texts}),
    ]
