# SPDX-License-Identifier: MIT
"""What a comparison found. `leakbench compare --json` prints it."""

from collections import Counter
from typing import Literal, get_args

from pydantic import BaseModel, computed_field

from leakbench.results.stored import Stored

Status = Literal["regression", "undecided", "warning", "unchanged"]
STATUSES: tuple[Status, ...] = get_args(Status)  # the worst first


class Judged(BaseModel):
    kind: Literal["leakage", "overhead", "finding", "run"]
    machine: str
    name: str
    status: Status = "unchanged"
    reason: str = ""
    old: str | None = None
    new: str | None = None
    p_value: float | None = None  # after Holm's correction across rows


class Difference(BaseModel):
    what: str
    old: str | None
    new: str | None


class Judgement(Stored):
    rows: list[Judged]
    environment: list[Difference]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exit_status(self) -> int:
        # A regression stands, whatever else could not be decided.
        return 1 if self.having("regression") else 3 if self.having("undecided") else 0

    def having(self, status: Status) -> list[Judged]:
        return [row for row in self.rows if row.status == status]

    @property
    def headline(self) -> str:
        word = {0: "Passed", 1: "Failed", 3: "Could not decide"}[self.exit_status]
        count = Counter(row.status for row in self.rows)
        return f"{word} ({', '.join(f'{status}: {count[status]}' for status in STATUSES)})"
