# SPDX-License-Identifier: MIT
"""The fields of attack, victim, workload and defense manifests."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    model_validator,
)

from leakbench.results.summary import Evidence

Tier = Literal["quick", "full"]
ArchName = Literal["x86_64", "aarch64", "riscv64"]
Role = Literal["attacker", "victim", "workload"]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=60)]
Package = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9+.-]+(/backports)?$")]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
BootParameter = Annotated[str, Field(pattern=r"^\S+$")]
Seconds = dict[Evidence, Annotated[float, Field(gt=0)]]


def _beside_manifest(name: str, info: ValidationInfo) -> str:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise ValueError(f"'{name}' is outside the manifest's folder; move it there")
    if info.context and not (info.context["folder"] / name).exists():
        raise ValueError(f"'{name}' does not exist beside the manifest")
    return name


def _anywhere(path: Path, info: ValidationInfo) -> Path:
    found = (info.context["folder"] if info.context else Path()) / path.expanduser()
    if not found.exists():
        raise ValueError(f"{found} does not exist on this machine; correct the path")
    return found.resolve()


File = Annotated[str, AfterValidator(_beside_manifest)]
LocalPath = Annotated[Path, AfterValidator(_anywhere)]
# By attack, the values of its parameters, or of `victim`. A bare list of attacks means all values.
Stops = Annotated[
    dict[Name, dict[Name, list[Name]]],
    BeforeValidator(
        lambda given: {str(name): {} for name in given} if isinstance(given, list) else given
    ),
]


class Strict(BaseModel):
    # Deferred, because a job loads these ready made and validates none.
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )


class Manifest(Strict):
    format: Literal[1]
    name: Name
    summary: str
    # So that shipping a new name breaks no project that already has it.
    replaceable: bool = Field(False, exclude=True)
    _path: Path = PrivateAttr()

    @property
    def path(self) -> Path:
        return self._path

    @property
    def folder(self) -> Path:
        return self._path.parent


class DebianSource(Strict):
    """What a build takes from a source package, by paths inside it."""

    sources: list[str] = []
    include: list[str] = []
    make: str | None = Field(None, min_length=1)  # the command of its own build system
    packages: list[Package] = []  # the tools that `make` needs


class Checkout(DebianSource):
    """The same from the user's own source tree."""

    path: LocalPath

    @model_validator(mode="after")
    def _inside(self) -> "Checkout":
        for name in [*self.sources, *self.include]:
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise ValueError(f"'{name}' is outside {self.path}; choose a `path` above it")
            if not (self.make or (self.path / name).exists()):
                raise ValueError(f"'{name}' does not exist in {self.path}")
        return self


class Build(Strict):
    """C or C++ that makes one static program or, if its name ends in .so, a shared library."""

    sources: list[File] = Field(min_length=1)
    cflags: list[str] = []
    dynamic: bool = False  # only for `programs`
    debian: dict[Package, DebianSource] = {}
    checkout: Checkout | None = None
    libraries: list[Package] = []  # Debian's -dev packages, for the target's architecture

    @property
    def trees(self) -> list[DebianSource]:
        return [*self.debian.values(), *filter(None, [self.checkout])]

    @property
    def has_cpp(self) -> bool:
        names = [*self.sources, *(name for tree in self.trees for name in tree.sources)]
        return any(Path(name).suffix in (".cc", ".cpp", ".cxx", ".c++", ".C") for name in names)


class Demands(Strict):
    """What a platform must have."""

    needs: list[Name] = []
    arches: list[ArchName] = []  # none means all
    dedicated: bool = False
    cpus: int = Field(1, ge=1, le=16)

    def suits(self, arch: str) -> bool:
        return not self.arches or arch in self.arches


class Setting(Strict):
    """A host setting, as shell commands. `restore` finds the output of `save` in $SAVED."""

    name: Name
    save: str
    apply: str
    verify: str
    restore: str


class Fixture(Demands):
    """What an attack or a victim has put in place on the host while it runs."""

    modules: dict[ArchName, File] = {}
    settings: list[Setting] = []


class Victim(Manifest, Fixture):
    build: Build
    attacks: list[Name] = []  # those that `--victim` alone runs


class Choice(Demands):
    """One value of an attack's parameter."""

    # Left out of rows and commands, so that a new parameter does not rename the old results.
    implied: bool = False
    trial_seconds: Seconds = {}  # if it is slower than the attack's


class Events(Strict):
    """What an attack counts, if it has no secret to tell apart."""

    name: str = Field(min_length=1)  # in the plural
    trials: dict[Evidence, Annotated[int, Field(ge=1)]] = Field(min_length=2)


class Attack(Manifest, Fixture):
    through: str = ""  # the side channel, by which the report groups attacks
    victim: Name | None = None
    build: Build
    classes: int | None = Field(None, ge=2)
    channels: int = Field(1, ge=1)
    events: Events | None = None
    traces: int | None = Field(None, ge=1)  # the secrets that it follows the victim's program on
    any_victim: bool = False  # `--victim` runs it on each
    params: dict[Name, Annotated[dict[Name, Choice], Field(min_length=1)]] = {}
    trial_seconds: Seconds = {}
    modelled: bool = False  # its observer is a model, so its rows are never `measured`
    profiles: bool = False  # it finds the victim's instructions by running them outside the marks
    hazard: str | None = Field(None, min_length=1)  # the damage that it can do to real hardware

    def choices(self, params: dict[str, str]) -> list[Choice]:
        return [its[params.get(key, next(iter(its)))] for key, its in self.params.items()]

    def forms(self, wanted: Mapping[str, Sequence[str]]) -> Iterator[dict[str, str]]:
        """Each mix of the `wanted` values, as its rows' params. Others keep their defaults."""
        choices = [
            [value for value in wanted.get(key, ()) if value in its] or [*its][:1]
            for key, its in self.params.items()
        ]
        for values in itertools.product(*choices):
            chosen = zip(self.params, values, strict=True)
            yield {key: value for key, value in chosen if not self.params[key][value].implied}

    @property
    def is_model(self) -> bool:
        return self.modelled or bool(self.traces)

    @property
    def every_form(self) -> list[dict[str, str]]:
        return [*self.forms({key: [*its] for key, its in self.params.items()})]

    @model_validator(mode="after")
    def _is_one_kind(self) -> "Attack":
        if [bool(self.victim), bool(self.classes or self.traces)] != [not self.events] * 2:
            raise ValueError("give either `victim` and `classes`, or `events`")
        for key, its in self.params.items():
            if any(choice.implied for choice in [*its.values()][1:]):
                raise ValueError(f"only the first value of `{key}`, its default, can be `implied`")
        return self


class Benchmark(Strict):
    run: str
    output: Name = "metrics"
    averaged: bool = True  # false keeps its metrics out of the geometric mean
    tier: dict[Evidence, Tier] = {}  # quick, unless said otherwise
    brief: bool = True  # false keeps it out of `run --brief`
    seconds: Seconds = {}

    @property
    def names_output(self) -> bool:
        return "output" in self.model_fields_set


class Workload(Manifest, Demands):
    guest_packages: list[Package] = []
    programs: dict[Name, Build] = {}
    victim: Name | None = None
    files: list[File] = []
    launches_itself: bool = False
    tool: Name | None = None
    compared: bool = True
    measured_cpus: int = Field(1, ge=1, le=16)  # a twin keeps `cpus`, to stay deterministic
    prebuilt: bool | None = None  # whether the code that it times is; by default, if any is
    settings: list[Setting] = []
    env: dict[Variable, str] = {}
    sizes: dict[Name, dict[Variable, str]] = {}
    benchmarks: dict[Name, Benchmark] = Field(min_length=1)

    @property
    def takes_turns(self) -> bool:
        own = {self.folder / name for build in self.programs.values() for name in build.sources}
        texts = (path.read_bytes() for path in {*own, *self.folder.glob("*.h")} if path.is_file())
        return not self.tool and any(re.search(rb'include\s*["<]turns\.h', text) for text in texts)


class Kernel(Strict):
    source: LocalPath | None = None  # a tree or a tarball
    patches: File | None = None
    config: File | None = None


class Series(Kernel):
    # Only a series that does nothing without its boot parameter may be in the baseline's image.
    shared: bool = False
    baseline: Kernel | None = None

    @property
    def own_tree(self) -> bool:
        return bool(self.source or self.baseline)

    @model_validator(mode="after")
    def _shares_our_tree(self) -> "Series":
        if self.shared and self.own_tree:
            raise ValueError("a `shared` series can have neither `source` nor `baseline`")
        return self


class Protect(Strict):
    """An implementation of protect.h: the folder that holds it, and sources to link."""

    include: File
    sources: list[File] = []


class Toolchain(Strict):
    """A compiler of the defense's own. `build` reads `sources` and writes to $OUT."""

    build: str = ""  # none, if its `packages` are all that it takes
    sources: list[File] = []
    packages: list[Package] = []
    seconds: float = Field(10, gt=0)


class Variant(Strict):
    """The fields that say how a defense is used. A variant replaces those that it names."""

    boot: list[BootParameter] = []
    settings: list[Setting] = []
    protect: Protect | None = None
    cc: str | None = None
    launchers: dict[Role, str] = {}
    machine: dict[str, Any] = {}  # laid over a twin's machine file
    check: str | None = None
    stops: Stops = {}
    cost_needs: list[Name] = []  # what a twin must model to price it; its attacks run regardless


class Defense(Manifest, Demands, Variant):
    kernel: Series | None = None
    modules: dict[ArchName, File] = {}
    programs: dict[Name, Build] = {}
    toolchain: Toolchain | None = None
    declines: str | None = Field(None, min_length=1)  # in an error of `cc`, makes it `unsupported`
    variants: dict[Name, Variant] = {}
    _variant: str = PrivateAttr("")

    @model_validator(mode="after")
    def _has_what_cc_names(self) -> "Defense":
        uses: list[Variant] = [self, *self.variants.values()]
        built = self.toolchain and self.toolchain.build
        if not built and any("{toolchain}" in (each.cc or "") for each in uses):
            raise ValueError("`cc` names {toolchain}; add a `toolchain` that builds it")
        return self

    @property
    def variant(self) -> str:
        return self._variant

    def as_variant(self, name: str) -> "Defense":
        variant = self.variants[name]
        changed = self.model_copy(update={k: getattr(variant, k) for k in variant.model_fields_set})
        changed._variant = name
        return changed

    def claims(self, attack: Attack, params: Mapping[str, str], victim: str | None) -> bool:
        """Whether that test lies inside the threat model of its authors."""
        its = {key: next(iter(values)) for key, values in attack.params.items()}
        its |= {**params, "victim": victim or attack.victim or ""}
        limits = self.stops.get(attack.name)
        return limits is not None and all(its[key] in values for key, values in limits.items())

    @property
    def only_compiles(self) -> bool:
        return not (self.changes_host or self.launchers)

    @property
    def changes_host(self) -> bool:
        changes = (self.kernel, self.modules, self.boot, self.settings, self.machine)
        return self.dedicated or any(changes)
