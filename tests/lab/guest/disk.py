# SPDX-License-Identifier: MIT
"""The recipes for a lab guest's disk, from Debian's own packages. It holds no SSH keys."""

import shlex
from pathlib import Path

from guest import board
from leakbench.build import root
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe
from leakbench.hosts.twin import builds

_HERE = Path(__file__).parent
_ENROL = """openssl req -x509 -newkey rsa:2048 -nodes -days 36500 -subj /CN=leakbench-test-key \\
    -keyout key.pem -out certificate.pem
virt-fw-vars --input /usr/share/OVMF/OVMF_VARS_4M.ms.fd --output variables \\
    --add-mok 605dab50-e046-4300-abb6-3dd810dd8b23 certificate.pem
"""


def _packages(distribution):
    script = (
        f"OURS={root.SUITE} SUITE={distribution.suite} FLAVOUR={distribution.flavour} "
        f"ARCH={ARCHES[distribution.machine.arch].debian} BEHIND={int(distribution.behind)} "
        f"bash -eux /run/in/download.sh {shlex.join(distribution.packages)}"
    )
    inputs = {"download.sh": _HERE / "download.sh"}
    return Recipe(f"lab-packages-{distribution.name}", script, inputs, network=True)


def _installer(distribution):
    arch = ARCHES[distribution.machine.arch]
    script = (
        f"ARCH={arch.debian} MACHINE={arch.name} "
        "unshare --map-root-user --mount --ipc bash -euxo pipefail /run/in/bootstrap.sh"
    )
    inputs = {
        "packages": _packages(distribution),
        "common": _HERE / "files/common",
        "own": _HERE / "files" / distribution.name,
        **{name: _HERE / name for name in ("bootstrap.sh", "configure.sh")},
    }
    packages = ("mount", "qemu-user/backports")
    return Recipe(f"lab-installer-{distribution.name}", script, inputs, packages)


def image(distribution):
    """`disk`, as the guest's own tools have installed it, and the firmware's `variables`.

    Under Secure Boot also `key.pem`, and `certificate.pem`, which is enrolled as its owner's.
    """
    firmware = board.firmware(distribution)
    script = f"""truncate -s 4G /run/out/disk
TMPDIR=$PWD timeout 1800 {shlex.join(board.installer(distribution))} | tee console
grep -q '^lab guest: installed' console
cd /run/out
{_ENROL if distribution.secure_boot else f"cp {firmware.variables} variables"}
"""
    packages = [*builds.plugin(distribution.machine).packages, firmware.package]
    packages += ["openssl", "python3-virt-firmware"] * distribution.secure_boot
    inputs = {"installer": _installer(distribution)}
    return Recipe(f"lab-disk-{distribution.name}", script, inputs, tuple(packages))


def model_starter(machine):
    arch = ARCHES[machine.arch]
    script = f"{arch.cc} -O2 -static -s /run/in/start-model.c -o /run/out/start-model"
    inputs = {
        "agent/hypercall.h": builds.sources() / "agent/hypercall.h",
        "start-model.c": _HERE / "start-model.c",
    }
    return Recipe(f"lab-start-model-{arch.name}", script, inputs, arch.compiler_packages)
