# SPDX-License-Identifier: MIT
"""The fields of a twin's machine file. Times are in cycles."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from leakbench.catalog.parts import Part
from leakbench.errors import suggest

LINE_BYTES = 64
MAX_CPUS = 16
CACHES = ("l1d", "l1i", "l2", "llc")
Cycles = Annotated[int, Field(ge=0, lt=2**31)]
SomeCycles = Annotated[int, Field(ge=1, lt=2**31)]
Delay = Annotated[int, Field(ge=0, le=100_000)]  # a span adds up 32 of them, in ticks
Units = Annotated[int, Field(ge=1, le=16)]
Register = Annotated[int, Field(ge=0, lt=2**64)]
AddressBits = Annotated[int, Field(gt=0, lt=2**38, multiple_of=LINE_BYTES)]
DESCRIPTION = ("format", "name", "summary", "arch", "mechanisms", "sources")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    def leaves(self) -> Iterator[tuple[str, object]]:
        """Every value under this section, by its dotted name."""
        for name, value in self:
            if isinstance(value, Section):
                yield from ((f"{name}.{inner}", leaf) for inner, leaf in value.leaves())
            elif name == "parts":
                for part, given in (value or {}).items():
                    yield f"parts.{part}", part
                    yield from ((f"parts.{part}.{key}", leaf) for key, leaf in given.items())
            elif value is not None:
                yield name, value


class PartUse(Section):
    """A part's name, or that as `part` beside its parameters."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)
    __pydantic_extra__: dict[str, int] = Field(init=False)
    part: str

    @model_validator(mode="before")
    @classmethod
    def _from_its_name(cls, given: object) -> object:
        return {"part": given} if isinstance(given, str) else given


class Geometry(Section):
    size_kib: int = Field(ge=1, le=2**18)
    ways: int = Field(ge=1, le=64)

    @property
    def sets(self) -> int:
        return self.size_kib * 1024 // (LINE_BYTES * self.ways)

    @model_validator(mode="after")
    def _whole_sets(self) -> Self:
        if self.size_kib * 1024 % (LINE_BYTES * self.ways) or self.sets.bit_count() != 1:
            raise ValueError("size_kib and ways must give a number of sets that is a power of two")
        return self


class Ways(Geometry):
    replacement: PartUse | None = None
    index: PartUse | None = None


class Cache(Ways):
    latency: SomeCycles


class LastCache(Cache):
    inclusion: PartUse | None = None


class Tlb(Section):
    """For data. All but `first` describes the second level."""

    first: int = Field(ge=1, le=256)
    entries: int = Field(ge=16, le=2**16, multiple_of=16)
    ways: int = Field(ge=1, le=64)
    latency: Delay
    walk: Delay
    replacement: PartUse | None = None
    index: PartUse | None = None

    @model_validator(mode="after")
    def _whole_sets(self) -> Self:
        if self.entries % self.ways or (self.entries // self.ways).bit_count() != 1:
            raise ValueError("entries and ways must give a number of sets that is a power of two")
        return self


class Latencies(Section):
    move: Delay
    multiply: Delay
    divide: Delay
    vector: Delay
    floating: Delay
    floating_divide: Delay
    crossing: Delay
    address: Delay
    indexed: Delay
    forward: Delay
    renamed: Delay
    blocked: Delay


class Drains(Section):
    """What an instruction takes once all before it is done. Nothing runs meanwhile."""

    fence: Delay
    memory_fence: Delay
    atomic: Delay
    pause: Delay
    serialize: Delay
    system_call: Delay
    trap: Delay
    privileged: Delay
    page_table: Delay
    invalidate: Delay
    debug_register: Delay


class Core(Section):
    width: Units
    window: int = Field(ge=1, le=1024)
    misses: int = Field(ge=1, le=64)
    mispredict: Delay
    call: Delay
    decoded: int = Field(ge=0, le=2**20)
    decoders: Units
    alus: Units
    shifters: Units
    multipliers: Units
    vectors: Units
    loads: Units
    stores: Units
    branches: Units
    jumps: Units
    latency: Latencies
    drain: Drains


class SliceHash(Section):
    """For each bit of the slice number, the physical address bits whose parity it is."""

    bit0: AddressBits
    bit1: AddressBits | None = None
    bit2: AddressBits | None = None

    @property
    def masks(self) -> list[int]:
        return [mask for mask in (self.bit0, self.bit1, self.bit2) if mask]

    @model_validator(mode="after")
    def _no_gap(self) -> Self:
        if self.bit2 and not self.bit1:
            raise ValueError("bit2 needs bit1")
        return self


class Cat(Section):
    classes: int = Field(ge=1, le=16)
    min_ways: int = Field(ge=1)


class Cpu(Section):
    qemu: str = Field(pattern=r"^[\w.+=,-]+$")
    mhz: int = Field(ge=100, le=10_000)


class X86Cpu(Cpu):
    brand: str = Field(pattern=r"^[^,]{1,47}$")
    family: int = Field(ge=0, le=255)
    model: int = Field(ge=0, le=255)
    stepping: int = Field(ge=0, le=15)
    arch_capabilities: Register
    cat_classes: int | None = Field(None, ge=1, le=16)  # as CPUID announces; Haswell's does not

    @property
    def virtualises(self) -> bool:
        return "+svm" in self.qemu.split(",")


class ArmCpu(Cpu):
    counter_mhz: int = Field(ge=1, le=1000)
    midr: Register
    ctr: Register
    clidr: Register
    isar0: Register
    l1i: Geometry


class RiscvCpu(Cpu):
    counter_mhz: int = Field(ge=1, le=1000)


class Memory(Section):
    size_mib: int = Field(ge=128, le=65536)
    latency: Cycles
    snoop: Cycles | None = None
    writeback: Cycles
    megabytes_a_second: int | None = Field(None, ge=10, le=10**6)


class Flush(Section):
    latency: Cycles
    cached: Cycles
    clwb_evicts: bool
    l1d: Cycles | None = None
    all: Cycles | None = None


class Fase(Section):
    visit: SomeCycles
    writeback: Cycles


class Stride(Section):
    entries: int = Field(ge=0, le=64)
    pc_bits: int = Field(ge=0, le=12)
    trigger: int = Field(ge=2, le=64)
    max_bytes: int = Field(ge=1, le=4096)


class Stream(Section):
    entries: int = Field(ge=0, le=64)
    trigger: int = Field(ge=2, le=64)
    window: int = Field(ge=1, le=64)
    degree: int = Field(ge=1, le=8)
    distance: int = Field(ge=1, le=64)


class Sms(Section):
    entries: int = Field(ge=0, le=64)
    generations: int = Field(ge=1, le=64)
    pc_bits: int = Field(ge=0, le=12)
    region_bytes: Literal[128, 256, 512, 1024, 2048, 4096]


class Prefetch(Section):
    shared_control: bool
    next_line: bool
    adjacent: bool
    stride: Stride
    stream: Stream | None = None
    sms: Sms | None = None


class Speculation(Section):
    instructions: int = Field(ge=1, le=512)
    min_latency: Cycles
    fault_cycles: Cycles
    pc_bits: int = Field(ge=0, le=12)
    forwards_supervisor: bool
    overlap: int | None = Field(None, ge=1, le=64)


class Dram(Section):
    banks: Literal[1, 2, 4, 8, 16, 32, 64]
    row_bytes: Literal[1024, 2048, 4096, 8192, 16384]
    precharge: Cycles
    activate: Cycles
    refresh_interval: SomeCycles
    refresh_commands: int = Field(ge=1, le=2**16)
    threshold: int = Field(ge=1, lt=2**31)
    threshold_max: int = Field(ge=1, lt=2**31)
    weak_rows_percent: int = Field(ge=0, le=100)
    weak_cells: int = Field(ge=0, le=64)

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        if self.threshold_max < self.threshold:
            raise ValueError("threshold_max must not be below threshold")
        return self


class Cost(Section):
    register_access: Cycles
    counter_read: Cycles


class Noise(Section):
    counter: Cycles
    memory: Cycles
    spike: Cycles
    spike_period: Cycles


_CPUS: dict[str, type[Cpu]] = {"x86_64": X86Cpu, "aarch64": ArmCpu, "riscv64": RiscvCpu}
_SHARED_CACHE = ("llc", "memory.snoop", "flush", "prefetch")
# Of the parts that not every machine has, those that an architecture must have, and may have.
_REQUIRED = {
    "x86_64": (*_SHARED_CACHE, "l2", "flush.l1d", "flush.all"),
    "aarch64": _SHARED_CACHE,
    "riscv64": (),
}
_OPTIONAL = {
    "x86_64": ("l1i", "slice_hash", "cat", "speculation", "dram", "core"),
    "aarch64": ("dram", "core"),
    "riscv64": ("fase",),
}


class Machine(Section):
    format: Literal[1]
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=60)
    summary: str
    arch: Literal["x86_64", "aarch64", "riscv64"]
    mechanisms: list[str]
    threads_per_core: int = Field(ge=1, le=2)
    cpu: X86Cpu | ArmCpu | RiscvCpu
    core: Core | None = None  # without one, an instruction takes a cycle and stalls add up
    tlb: Tlb | None = None
    l1i: Ways | None = None
    l1d: Cache
    l2: Cache | None = None  # private to a core; a shared L2 is the `llc`
    llc: LastCache | None = None  # without one, a miss goes to memory
    slice_hash: SliceHash | None = None
    cat: Cat | None = None
    memory: Memory
    flush: Flush | None = None
    fase: Fase | None = None
    prefetch: Prefetch | None = None
    speculation: Speculation | None = None
    dram: Dram | None = None
    parts: dict[str, dict[str, int]] | None = None  # further prefetchers and controls
    cost: Cost
    noise: Noise
    sources: dict[str, list[str]]  # a source, or "assumed", and the parameters or sections from it
    _parts: dict[str, Part] = PrivateAttr({})  # all that it could name

    def parameters(self) -> dict[str, object]:
        return {name: value for name, value in self.leaves() if name not in DESCRIPTION}

    def refuses(self, cpus: int) -> str | None:
        """Why the machine cannot have that many CPUs, if it cannot."""
        if cpus != 1 and not self.llc:
            return f"{self.name} has 1 CPU, not {cpus}: it has no LLC to keep more coherent"
        if not 1 <= cpus <= MAX_CPUS:
            return f"a twin has 1 to {MAX_CPUS} CPUs, not {cpus}"
        return None

    @field_validator("cpu", mode="before")
    @classmethod
    def _cpu_of_its_arch(cls, fields: object, info: ValidationInfo) -> Cpu:
        return _CPUS[info.data.get("arch", "x86_64")].model_validate(fields)

    @model_validator(mode="after")
    def _parts_of_its_arch(self) -> Self:
        required, optional = _REQUIRED[self.arch], _OPTIONAL[self.arch]
        names = self.parameters()
        for part in chain(*_REQUIRED.values(), *_OPTIONAL.values()):
            present = any(f"{name}.".startswith(f"{part}.") for name in names)
            if part not in optional and present != (part in required):
                raise ValueError(f"{part}: {'remove' if present else 'add'} it for {self.arch}")
        if self.arch != "x86_64" and self.threads_per_core != 1:
            raise ValueError(f"threads_per_core: must be 1 for {self.arch}")
        return self

    @model_validator(mode="after")
    def _core_is_whole(self) -> Self:
        for name, given in (
            ("tlb", self.tlb),
            ("memory.megabytes_a_second", self.memory.megabytes_a_second),
        ):
            if bool(given) != bool(self.core):
                advice = "remove it, or add a `core`" if given else "add it for the `core`"
                raise ValueError(f"{name}: {advice}")
        return self

    @model_validator(mode="after")
    def _llc_can_be_divided(self) -> Self:
        if not self.llc:
            return self
        if self.slice_hash and 2 ** len(self.slice_hash.masks) > self.llc.sets:
            raise ValueError("slice_hash: the llc has more slices than sets")
        if self.cat and not self.cat.min_ways <= self.llc.ways <= 32:
            raise ValueError("cat: llc.ways must be from min_ways to 32")
        return self

    @model_validator(mode="after")
    def _mechanisms_are_modelled(self) -> Self:
        if self.parts:  # only the catalog knows what those provide
            return self
        for name in ("l1i", "llc", "cat", "flush", "fase", "speculation", "dram", "tlb"):
            if name in self.mechanisms and not getattr(self, name):
                raise ValueError(f"mechanisms: '{name}' needs a section `{name}`; add it")
        if self.arch == "riscv64" and "l1d-flush" in self.mechanisms and not self.fase:
            raise ValueError("mechanisms: 'l1d-flush' needs a section `fase` on riscv64; add it")
        return self

    @model_validator(mode="after")
    def _slower_further_out(self) -> Self:
        latencies = [level.latency for level in (self.l1d, self.l2, self.llc) if level]
        latencies.append(self.memory.latency)
        if latencies != sorted(latencies):
            raise ValueError("latency must not fall from l1d to l2, llc and memory")
        saved = self.dram.precharge + self.dram.activate if self.dram else 0
        if self.llc and self.memory.latency - saved < self.llc.latency:
            raise ValueError("dram: precharge and activate make a row hit faster than the llc")
        return self

    @model_validator(mode="after")
    def _all_sourced(self) -> Self:
        parameters = self.parameters()
        sourced = set()
        for entry in (entry for entries in self.sources.values() for entry in entries):
            covered = {name for name in parameters if f"{name}.".startswith(f"{entry}.")}
            if not covered:
                raise ValueError(f"sources: no parameter '{entry}'; {suggest(entry, parameters)}")
            sourced |= covered
        if missing := [name for name in parameters if name not in sourced]:
            raise ValueError(f"sources: list {', '.join(missing)} under a source or 'assumed'")
        return self
