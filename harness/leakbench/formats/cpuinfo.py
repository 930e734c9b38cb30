# SPDX-License-Identifier: MIT
"""The first processor in /proc/cpuinfo."""

from dataclasses import dataclass

_ARM_PARTS = {
    0xD03: "Cortex-A53",
    0xD07: "Cortex-A57",
    0xD08: "Cortex-A72",
    0xD0B: "Cortex-A76",
    0xD0C: "Neoverse N1",
}
_ARM_LIMITED = 0x41


@dataclass(frozen=True)
class Processor:
    name: str
    identifiers: str
    flags: frozenset[str]
    vendor: str = ""
    family: int = 0
    model: int = 0  # on Arm, the part number
    board: str = ""  # Raspberry Pi's kernel adds these two
    board_revision: int | None = None

    @property
    def virtual(self) -> bool:
        return "hypervisor" in self.flags

    @property
    def description(self) -> str:
        return f"{self.name} ({self.identifiers})"


Cpu = Processor  # its name in an earlier release


def number(text: str, base: int = 10) -> int | None:
    """A field of /proc or /sys. Vendors' kernels and emulators put all sorts in them."""
    try:
        return int(text, base)
    except ValueError:
        return None


def read(text: str) -> Processor:
    fields: dict[str, str] = {}
    for line in text.splitlines():
        key, _, value = line.partition(":")
        fields.setdefault(key.strip(), value.strip())
    flags = frozenset((fields.get("flags") or fields.get("Features", "")).split())
    if "CPU part" in fields:
        # The part number is the only field to trust: a Pi 4 may call itself a BCM2835.
        maker = number(fields.get("CPU implementer", ""), 0) or 0
        part = number(fields["CPU part"], 0) or 0
        name = _ARM_PARTS.get(part) if maker == _ARM_LIMITED else None
        return Processor(
            name or "Arm processor",
            f"implementer {maker:#x}, part {part:#x}",
            flags,
            vendor="Arm" if maker == _ARM_LIMITED else f"{maker:#x}",
            model=part,
            board=fields.get("Model", ""),
            board_revision=number(fields.get("Revision", ""), 16),
        )
    numbers = [
        f"{key} {fields[key]}" for key in ("cpu family", "model", "stepping") if key in fields
    ]
    family, model = (fields.get(key, "") for key in ("cpu family", "model"))
    return Processor(
        fields.get("model name", "unknown processor"),
        ", ".join(numbers),
        flags,
        vendor=fields.get("vendor_id", ""),
        family=number(family) or 0,
        model=number(model) or 0,
    )
