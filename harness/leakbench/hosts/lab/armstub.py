# SPDX-License-Identifier: MIT
"""The boot stub that lets a Pi 4's kernel write its prefetch controls."""

from leakbench import paths
from leakbench.build.arch import ARCHES
from leakbench.build.recipe import Recipe


def recipe() -> Recipe:
    """`armstub.bin`, for the firmware to load at address 0."""
    arch = ARCHES["aarch64"]
    script = f"""{arch.cc} -c /run/in/armstub.S -o armstub.o
{arch.prefix}ld -Ttext=0 armstub.o -o armstub.elf
{arch.prefix}objcopy -O binary -j .text armstub.elf /run/out/armstub.bin
"""
    source = paths.shipped() / "platforms" / "arm-rpi4" / "armstub.S"
    return Recipe("armstub", script, {"armstub.S": source}, arch.compiler_packages, seconds=1)
