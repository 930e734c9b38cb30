# SPDX-License-Identifier: MIT
"""Which part of a machine goes into which socket of the model, and what that lets it claim."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from leakbench import paths
from leakbench.catalog import reader
from leakbench.catalog.machines import CACHES, Machine, PartUse, Section, X86Cpu
from leakbench.catalog.parts import SHIPPED, Part
from leakbench.errors import BadInput, suggest

# In the order of `enum socket`.
_LEVELS = (*CACHES, "tlb")
SOCKETS = (
    *(f"{level}_{role}" for level in _LEVELS for role in ("replacement", "index")),
    "llc_inclusion",
    *(f"extra{number}" for number in range(12)),
)
DEFAULTS = {"replacement": "lru", "index": "modulo", "inclusion": "inclusive"}
_EXTRAS = [socket for socket in SOCKETS if socket.startswith("extra")]


@dataclass(frozen=True)
class Fitted:
    socket: str
    part: Part
    parameters: dict[str, int]


@cache
def shipped() -> dict[str, Part]:
    found = {}
    for path in sorted(paths.shipped().glob(SHIPPED)):
        part = reader.read(path, Part)
        part._path = path
        found[part.name] = part
    return found


def fitted(machine: Machine) -> list[Fitted]:
    """A machine that no catalog has found can have only the shipped parts."""
    found = []
    for level in (level for level in _LEVELS if getattr(machine, level)):
        for role in (role for role in DEFAULTS if f"{level}_{role}" in SOCKETS):
            use = getattr(getattr(machine, level), role) or _implied(machine, level, role)
            part = _part(machine, use.part, (role,), f"{level}.{role}")
            given = _parameters(part, use.model_extra or {}, f"{level}.{role}")
            found.append(Fitted(f"{level}_{role}", part, given))
    extras = dict(_sections(machine)) | (machine.parts or {})
    if len(extras) > len(_EXTRAS):
        raise BadInput(f"parts: a machine has at most {len(_EXTRAS)} prefetchers and controls")
    for socket, (name, given) in zip(_EXTRAS, extras.items(), strict=False):
        part = _part(machine, name, ("prefetcher", "control"), "parts")
        found.append(Fitted(socket, part, _parameters(part, given, f"parts.{name}")))
    return found


def provided(machine: Machine) -> set[str]:
    """The mechanisms that its core and its parts have."""
    sections = ("l1d", "l1i", "llc", "flush", "speculation", "dram", "tlb")
    core = {name: getattr(machine, name) for name in sections} | {
        "cache": True,
        "kvm": isinstance(machine.cpu, X86Cpu) and machine.cpu.virtualises,
        "out-of-order": machine.core,
        "smt": machine.threads_per_core > 1,
        "prefetch-control": machine.prefetch,
        "l1d-flush": machine.flush and machine.flush.l1d is not None,
    }
    parts = [each.part for each in fitted(machine)]
    # A file may switch a prefetcher off with `entries: 0`, and still list it.
    parts += [shipped()[name] for name, _ in _tables(machine)]
    theirs = (name for part in parts for name in part.mechanisms)
    return {*(name for name, present in core.items() if present), *theirs}


def check(machine: Machine, where: str) -> None:
    try:
        lacking = sorted({*machine.mechanisms} - provided(machine))
    except BadInput as error:
        raise BadInput(f"{where}: {error}") from None
    if lacking:
        raise BadInput(
            f"{where}: mechanisms: no part of this machine provides '{lacking[0]}'; "
            "add one that does, or remove it"
        )


def _implied(machine: Machine, level: str, role: str) -> PartUse:
    if (level, role) == ("llc", "index") and machine.slice_hash:
        return PartUse.model_validate({"part": "sliced", **_numbers(machine.slice_hash)})
    return PartUse(part=DEFAULTS[role])


def _sections(machine: Machine) -> Iterator[tuple[str, dict[str, int]]]:
    """The parts that have a section of their own. Prefetchers fetch in this order."""
    sections = {"cat": machine.cat, "fase": machine.fase}
    if prefetch := machine.prefetch:
        yield from [("next-line", {})] * prefetch.next_line
        yield from ((name, its) for name, its in _tables(machine) if its["entries"])
        yield from [("adjacent", {})] * prefetch.adjacent
    yield from ((name, _numbers(its)) for name, its in sections.items() if its)


def _tables(machine: Machine) -> list[tuple[str, dict[str, int]]]:
    found = ((name, getattr(machine.prefetch, name, None)) for name in ("stride", "sms", "stream"))
    return [(name, _numbers(its)) for name, its in found if its]


def _numbers(section: Section) -> dict[str, int]:
    return section.model_dump(exclude_none=True)


def _part(machine: Machine, name: str, kinds: tuple[str, ...], where: str) -> Part:
    known = machine._parts or shipped()
    suitable = [key for key, part in known.items() if part.kind in kinds]
    if name not in suitable:
        problem = f"is of the kind {known[name].kind}" if name in known else "is unknown"
        raise BadInput(f"{where}: the part '{name}' {problem}; {suggest(name, suitable)}")
    if (arches := known[name].arches) and machine.arch not in arches:
        raise BadInput(f"{where}: the part '{name}' is written for {' and '.join(arches)} only")
    return known[name]


def _parameters(part: Part, given: Mapping[str, int], where: str) -> dict[str, int]:
    for name, value in given.items():
        if not (its := part.parameters.get(name)):
            advice = suggest(name, part.parameters) if part.parameters else "remove it"
            raise BadInput(f"{where}: {part.name} has no parameter '{name}'; {advice}")
        if not its.least <= value <= its.most:
            raise BadInput(f"{where}.{name}: must be from {its.least} to {its.most}, not {value}")
    return {name: int(given.get(name, its.default)) for name, its in part.parameters.items()}
