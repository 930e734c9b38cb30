# SPDX-License-Identifier: MIT
"""`summary.json`: all that the report and the notebooks know about a run."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import BaseModel, model_validator

from leakbench.results.chart import Chart
from leakbench.results.stored import Params, Stored

Evidence = Literal["measured", "modelled"]
Verdict = Literal["leak", "no-leak", "inconclusive", "unsupported"]
Pairing = Literal["turns", "runs"]  # how finely a workload alternates with its baseline
ClaimOutcome = Literal["agrees", "differs", "too noisy", "not comparable"]
Direction = Literal["cheaper", "dearer", "same", "undecided"]

UNDEFENDED = "none"
GEOMEAN = "geomean"
SNAPSHOT = "Debian snapshot"  # a key in the provenance of a run
VARIANT = "variant"  # the one param that describes the defense, and that its control lacks


class EventCount(BaseModel):
    name: str  # in the plural
    count: int
    trials_with_any: int
    rate_upper: float  # the exact one-sided 95% bound on the chance that a trial has any


class Place(BaseModel):
    """An instruction of the victim."""

    function: str
    symbol: str  # and offset
    file: str | None = None  # without debug information, there is none
    line: int | None = None
    source: dict[int, str] = {}  # the lines around it


class LeakSite(Place):
    """All the instructions of one line that leak in one way."""

    kind: Literal["address", "branch"]
    grain: Literal["byte", "line", "page"]  # the coarsest observer that sees it
    bits: float
    instructions: int = 1
    caller: Place | None = None  # the nearest with a source line, if this has none

    @property
    def where(self) -> str:
        return f"{self.function} ({self.file}:{self.line})" if self.file else self.symbol


class Flip(BaseModel):
    """A verdict that changes when an assumption of the twin is swapped."""

    change: str
    verdict: Verdict
    reason: str


class LeakageRow(BaseModel):
    attack: str
    defense: str
    machine: str
    evidence: Evidence
    verdict: Verdict
    reason: str
    trials: int = 0
    p_value: float | None = None
    bits: float | None = None
    bits_upper: float | None = None
    recovered: float | None = None
    recoverable: int | None = None
    recovery_p_value: float | None = None  # that guessing would do as well
    recovered_by_key: list[int] = []
    events: EventCount | None = None  # in place of `p_value` and `bits`
    bits_by_replicate: list[float] = []  # 0 for a process that showed no leak by itself
    sites: list[LeakSite] = []  # most bits first
    disarmed: bool = False  # the defense only took away the attack's tool
    claimed: bool | None = None  # inside the defense's threat model, if it states one
    changes_tried: int = 0  # by --sensitivity
    flips: list[Flip] = []
    params: Params = {}
    view: str | None = None  # the view of the data that leaked most
    failed: bool = False  # its run failed or has not happened
    unit: str | None = None
    classes: dict[str, str] = {}  # names for the values of the `secret` column
    notes: dict[str, str] = {}  # what the attacker said about itself, such as its threshold
    charts: dict[str, Chart] = {}  # figures that the attacker described
    table: str | None = None  # its trials, relative to the results folder

    @model_validator(mode="after")
    def _disarmed_by_its_notes(self) -> Self:
        """For a summary that was stored without the field."""
        if "disarmed" not in self.model_fields_set and self.verdict == "no-leak":
            tools = (self.notes.get("calibration"), self.notes.get("bank_search"))
            self.disarmed = "failed" in tools
        return self

    @property
    def flipped(self) -> str:
        changes: dict[str, list[str]] = {}
        for flip in self.flips:
            changes.setdefault(flip.verdict, []).append(flip.change)
        return "; ".join(f"{verdict} with {' or '.join(its)}" for verdict, its in changes.items())

    @property
    def leak_p_value(self) -> float:
        """Of the trials and the key recovery together. A trace or an event is certain."""
        tests = [p for p in (self.p_value, self.recovery_p_value) if p is not None]
        return min(1.0, len(tests) * min(tests)) if tests else float(self.verdict != "leak")

    @property
    def is_control(self) -> bool:
        """An attack on its own victim, with no defense."""
        return self.defense == UNDEFENDED and "victim" not in self.params


class OverheadRow(BaseModel):
    workload: str
    metric: str  # GEOMEAN for the mean over a workload's metrics
    defense: str
    baseline: str
    machine: str
    evidence: Evidence
    runs: int = 0
    ratio: float | None = None  # above 1 is worse
    ci_low: float | None = None
    ci_high: float | None = None
    log_error: float | None = None  # the standard error of the ratio's logarithm
    df: float | None = None  # that error's degrees of freedom
    params: Params = {}
    reason: str | None = None  # why there is no ratio or no interval, or what is odd
    control: bool = False  # the baseline against a second set of its own runs: the noise floor
    paired: Pairing | None = None
    baseline_defended: bool = False  # `baseline` names a defense
    unit: str | None = None
    baseline_mean: float | None = None
    defense_mean: float | None = None


class FindingRow(BaseModel):
    """What an outside tool saw. It is neither a cost nor a verdict."""

    workload: str
    benchmark: str
    defense: str
    machine: str
    evidence: Evidence
    metric: str = ""  # empty if the tool gave nothing
    value: bool | int | float | str | None = None
    unit: str = ""
    params: Params = {}
    reason: str | None = None  # why there is no value


class AreaRow(BaseModel):
    """One module of one form of a circuit, as synthesised."""

    circuit: str
    form: str
    module: str
    luts: int
    flip_flops: int
    block_rams: int
    nanoseconds: float | None = None  # of the longest path through its cells
    published: tuple[int, int] | None = None  # LUTs and flip-flops
    source: str = ""  # of those


class Published(BaseModel):
    id: str
    statement: str
    source: str  # paper and section
    hardware: str  # what the paper ran on
    published: str
    figure: float | None = None  # the same as a ratio, a share or a number of bits


class ClaimRow(Published):
    ours: str | None = None
    machine: str
    evidence: Evidence
    outcome: ClaimOutcome
    direction: Direction | None = None  # of our cost from the published one; None for an attack
    reason: str

    @property
    def finding(self) -> str:
        differs = self.outcome == "differs" and self.direction
        return f"differs, {self.direction}" if differs else self.outcome


class Failure(BaseModel):
    test: str
    machine: str
    state: Literal["failed", "missing"]
    reason: str
    log: str | None = None  # relative to the results folder


class TwinError(BaseModel):
    """How far the twin's timing was from one real CPU. An error of 0.12 is 12%."""

    silicon: str
    twin: str = ""  # the shipped twin that was compared, if it was not a probed one
    programs: int
    median_time_error: float  # as a share of the measured time
    worst_time_factor: float  # too slow or too fast, so at least 1
    costs: int
    median_excess_error: float | None  # as a share of the measured cost's excess over 1


class MachineInfo(BaseModel):
    platform: str
    evidence: Evidence
    description: str = ""
    virtual: bool = False  # a measured host that reports a hypervisor
    facts: dict[str, str] = {}  # CPU, kernel, baseline and so on, as labels and text
    twin_error: TwinError | None = None  # for a modelled machine, None means not measured


class Provenance(BaseModel):
    runs: list[dict[str, str]] = []  # for each run in this summary: version, tier, seed, date
    machines: dict[str, MachineInfo] = {}
    packages: dict[str, str] = {}  # Debian packages and their versions
    python_packages: dict[str, str] = {}
    descriptions: dict[str, str] = {}  # one line about each attack, victim, defense and workload
    victims: list[str] = []  # those that `--victim` named
    channels: dict[str, str] = {}  # what each attack leaks through, if it says
    forms: dict[str, list[Params]] = {}  # of each attack, all mixes of its parameters

    @property
    def snapshot(self) -> str:
        """The time in Debian's snapshot archive that has `packages`, if that is known."""
        return max((run.get(SNAPSHOT, "") for run in self.runs), default="")

    def twin_error(self, machine: str) -> TwinError | None:
        return self.machines[machine].twin_error if machine in self.machines else None


class Summary(Stored):
    leakage: list[LeakageRow] = []
    overhead: list[OverheadRow] = []
    findings: list[FindingRow] = []
    area: list[AreaRow] = []
    claims: list[ClaimRow] = []
    unchecked_claims: list[Published] = []  # those that no row here is about
    failures: list[Failure] = []
    provenance: Provenance = Provenance()

    def note_unchecked(self, published: Iterable[Published]) -> None:
        checked = {row.id for row in self.claims}
        left = {each.id: each for each in published if each.id not in checked}
        self.unchecked_claims = list(left.values())
