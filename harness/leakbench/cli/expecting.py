# SPDX-License-Identifier: MIT
"""`leakbench run --expect no-leak`."""

from pathlib import Path

from leakbench.errors import BadInput, notice, printable
from leakbench.plan.planner import Plan
from leakbench.report import wording
from leakbench.results.plan import SUMMARY
from leakbench.results.summary import UNDEFENDED, Summary


def require_subject(expect: str, plan: Plan) -> None:
    if expect != "no-leak":
        raise BadInput(f"--expect {printable(expect)}: the only value is no-leak")
    attacks = (test for job in plan.planned for test in job.tests if test.kind == "attack")
    if not any(test.victim or test.defense != UNDEFENDED for test in attacks):
        raise BadInput("--expect: this run has only controls; name a --victim or a --defense")


def status(out: Path) -> int:
    every = wording.with_variants_named(Summary.load(out / SUMMARY)).leakage
    # Beside a defense, the user's own victim is a control too while it is undefended.
    rows = [row for row in every if row.defense != UNDEFENDED]
    rows = rows or [row for row in every if not row.is_control]
    leaking = [row for row in rows if row.verdict == "leak"]
    unmet = leaking or [row for row in rows if row.verdict != "no-leak" or row.disarmed]
    for row in unmet:
        name = f"{wording.with_params(row.attack, row.params)}, {wording.defense(row.defense)},"
        found = "disarmed" if row.disarmed else row.verdict
        notice(printable(f"expected no-leak, and {name} on {row.machine} gave {found}"))
    return 1 if leaking else 3 if unmet else 0
