# SPDX-License-Identifier: MIT
"""`plan.json`: every test of a run. With the raw files, it is all that analysis needs."""

from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from leakbench.results.claim import Claim
from leakbench.results.stored import Params, Stored
from leakbench.results.summary import UNDEFENDED, VARIANT, Pairing, Provenance

PLAN = "plan.json"
SUMMARY = "summary.json"
REPORT = "report.html"
# The fields of a test that its row shows among its `params`.
_SHOWN = ("kernel", "boot", "tree", "victim", VARIANT)


class Test(BaseModel):
    """One program run, with one result file."""

    # It ends in a hash of all that the result depends on, and is used as a file's name.
    id: str = Field(pattern=r"^([^./\x00][^/\x00]*)?$")
    kind: Literal["attack", "workload", "circuit"]
    subject: str
    machine: str
    defense: str
    params: Params = {}  # the attack's own
    kernel: str = ""  # "alone", if the baseline's kernel is unpatched
    boot: str = ""  # the baseline's boot parameters
    tree: str = ""  # the defense that names the kernel trees
    victim: str = ""  # in place of the attack's own
    variant: str = ""  # of the defense
    # Tests of one group are compared with its undefended ones.
    group: str
    reference: str | None = None  # for a user's victim, the group that shows the attack to work
    change: str = ""  # an assumption of the twin that is swapped; each has its own groups
    baseline: str = UNDEFENDED
    stands_in: bool = False  # for the undefended side, in a group whose baseline is a defense
    unsupported: str | None = None  # why it cannot run here
    trials: int = 0
    events: str | None = None  # what it counts, if it is an attack without a secret
    traces: bool = False  # it emulates the victim's program, on the machine that runs leakbench
    claimed: bool | None = None  # inside the threat model of a defense, if any states one
    modelled: bool = False  # even on a measured machine
    benchmark: str | None = None
    output: str | None = None
    averaged: bool = True
    replicate: int = 0
    control: bool = False  # a second set of baseline runs
    paired: Pairing | None = None  # with "turns", its output holds the baseline's too
    compared: bool = True  # false for a tool whose output is findings, not costs
    script: str = ""
    outside: bool = False  # it runs a tool of the user's, among the host's own files
    seconds: float = 0  # an estimate

    @property
    def row_params(self) -> Params:
        """All that tells its row from others of the same subject and defense."""
        return self.params | {name: value for name in _SHOWN if (value := getattr(self, name))}

    @property
    def is_baseline(self) -> bool:
        return self.stands_in or self.defense == UNDEFENDED

    @property
    def label(self) -> str:
        what = f"{self.subject} {self.benchmark}" if self.benchmark else self.subject
        params = "".join(f" {key}={value}" for key, value in self.row_params.items())
        run = f", run {self.replicate + 1}" if self.kind == "workload" or self.replicate else ""
        run += f", with {self.change}" if self.change else ""
        return f"{what}{params} under {self.defense}{' (control)' * self.control}{run}"


class StoredPlan(Stored):
    format: int = 2
    tests: list[Test]
    provenance: Provenance
    claims: list[Claim] = []

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, data: Any) -> Any:
        """There, `params` held what a row shows."""
        if data.get("format") != 1:
            return data
        tests = []
        for test in data["tests"]:
            params = dict(test["params"]) if "params" in test else {}
            shown = {name: str(params.pop(name)) for name in _SHOWN if name in params}
            tests.append({**test, **shown, "params": params})
        return {**data, "format": 2, "tests": tests}
