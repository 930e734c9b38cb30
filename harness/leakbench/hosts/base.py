# SPDX-License-Identifier: MIT
"""The one interface that every kind of host offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from types import TracebackType
from typing import Self

from leakbench.errors import LeakbenchError, Unsupported


class HostLost(LeakbenchError):
    """The host hung, panicked or went away, and takes no more commands."""


class TimedOut(HostLost):
    """A command took longer than it was given."""


@dataclass(frozen=True)
class Completed:
    status: int  # as a shell reports it: 128 + N after signal N
    stdout: bytes
    stderr: bytes
    killed: bool = field(default=False, compare=False)  # known to have ended by that signal


class Host(ABC):
    """A machine from `with` to the end of the block; on the twin, that is one boot."""

    def __enter__(self) -> Self:
        try:
            self.open()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    @abstractmethod
    def open(self) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Leave nothing running. Also called after a failed `open`."""

    def journalled(self, undo: str) -> AbstractContextManager[None]:
        """Unless the block ends normally, whoever uses the host next has to run `undo`."""
        return nullcontext()

    def outside(self, script: str) -> str:
        """`script`, made to run among the machine's own files."""
        raise Unsupported("only a lab host has files of its own")

    @abstractmethod
    def install(self, trees: Sequence[Path]) -> None:
        """Lay `trees` over one another to make the root file system that commands see."""

    @abstractmethod
    def run(self, script: str, *, timeout: float, measure: bool = False) -> Completed:
        """Run a BusyBox shell script in /tmp of that root, with /proc, /sys and /dev mounted.

        `measure` says that the script's timing matters. `timeout` is in seconds of the
        controller's clock; past it, the host is lost.
        """
