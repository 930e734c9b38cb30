# SPDX-License-Identifier: MIT
"""The names that each tool has for an architecture."""

import platform
from dataclasses import dataclass


@dataclass(frozen=True)
class Arch:
    name: str
    debian: str
    kernel: str
    kernel_image: str

    @property
    def triple(self) -> str:
        return f"{self.name}-linux-gnu"

    @property
    def prefix(self) -> str:
        return f"{self.triple}-"

    @property
    def cc(self) -> str:
        return f"{self.prefix}gcc"

    @property
    def compiler_packages(self) -> tuple[str, ...]:
        if self.name == platform.machine():
            return ("gcc", "libc6-dev")
        return (f"gcc-{self.name.replace('_', '-')}-linux-gnu", f"libc6-dev-{self.debian}-cross")

    @property
    def cpp_packages(self) -> tuple[str, ...]:
        return (self.compiler_packages[0].replace("gcc", "g++"),)


ARCHES = {
    arch.name: arch
    for arch in (
        Arch("x86_64", "amd64", "x86", "arch/x86/boot/bzImage"),
        Arch("aarch64", "arm64", "arm64", "arch/arm64/boot/Image"),
        Arch("riscv64", "riscv64", "riscv", "arch/riscv/boot/Image"),
    )
}
