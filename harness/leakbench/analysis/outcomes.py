# SPDX-License-Identifier: MIT
"""What became of each planned test."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from leakbench.errors import BadInput
from leakbench.results import versions
from leakbench.results.plan import Test
from leakbench.results.raw import RawFiles, Result
from leakbench.results.summary import Failure

Parsed = TypeVar("Parsed")


@dataclass
class Outcome:
    test: Test
    files: RawFiles
    result: Result | None = None
    failure: Failure | None = None

    @property
    def unsupported(self) -> str | None:
        return self.test.unsupported or (self.result.unsupported if self.result else None)

    @property
    def problem(self) -> str | None:
        """Why it has no output, in the words of a row's reason."""
        if self.unsupported:
            return f"unsupported: {self.unsupported}"
        return f"no result: {self.failure.reason}" if self.failure else None

    def fail(self, reason: str, log: str | None = None, *, missing: bool = False) -> None:
        self.failure = Failure(
            test=self.test.label,
            machine=self.test.machine,
            state="missing" if missing else "failed",
            reason=reason,
            log=log,
        )

    def parse(self, reader: Callable[[bytes, bytes], Parsed]) -> Parsed | None:
        """Its output through `reader`; nothing if it has none, or it does not parse."""
        if self.failure or self.unsupported:
            return None
        try:
            return reader(*self.files.output())
        except BadInput as error:
            self.fail(str(error), f"{self.files.relative}/stdout.gz")
            return None


def refuse_mixed(compared: Iterable[Outcome]) -> None:
    """Fail those that were made with other package versions than the newest of them."""
    done = [(each.result, each) for each in compared if each.result and not each.problem]
    newest: dict[str, str] = {}
    for result, outcome in sorted(done, key=lambda pair: pair[0].finished, reverse=True):
        if change := versions.change(result.packages, newest):
            outcome.fail(
                f"it was made with other packages than the tests that it is compared with "
                f"({change}); the same command measures it again"
            )
        else:
            newest = result.packages | newest


def of(test: Test, out: Path) -> Outcome:
    outcome = Outcome(test, RawFiles(out, test.id))
    if test.unsupported:
        return outcome
    try:
        outcome.result = outcome.files.result()
    except BadInput as error:
        outcome.fail(str(error))
        return outcome
    if outcome.result is None:
        outcome.fail("it has not run; the same command resumes", missing=True)
    elif outcome.result.error:
        outcome.fail(outcome.result.error, outcome.result.log)
    return outcome
