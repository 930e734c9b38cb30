# SPDX-License-Identifier: MIT
"""Handing lab hosts back however a run ends, and saying how if that fails."""

import atexit
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import FrameType

import psutil

from leakbench.errors import LeakbenchError
from leakbench.hosts.target import Target
from leakbench.plan.planner import Plan
from leakbench.workflow import files

_Handler = Callable[[int, FrameType | None], object] | signal.Handlers


def _heeded() -> list[signal.Signals]:
    """What asks a run to end, less what nohup or a shell has told us to ignore."""
    asks = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    return [number for number in asks if signal.getsignal(number) != signal.SIG_IGN]


@contextmanager
def _handling(numbers: Iterable[signal.Signals], handler: _Handler) -> Iterator[None]:
    with ExitStack() as undone:
        for number in numbers:
            undone.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def interruptible() -> Iterator[list[int]]:
    """The first signal that asks us to end leaves the block. The list has those that came."""
    came: list[int] = []

    def leave(number: int, frame: FrameType | None) -> None:
        came.append(number)
        if len(came) == 1:
            raise KeyboardInterrupt

    with _handling(_heeded(), leave), suppress(KeyboardInterrupt):
        yield came


def hand_back(target: Target) -> str:
    """Nothing, or why that failed and what to do."""
    try:
        target.finish()
    except LeakbenchError as error:
        return (
            f"{target.name} is not handed back: {error}. When that is mended, run "
            f"`leakbench restore --machine {target.name}`"
        )
    return ""


def _say(line: str) -> None:
    with suppress(OSError):  # the terminal may be gone
        print(line, file=sys.stderr, flush=True)


def hand_all_back(plan: Plan, out: Path) -> list[str]:
    """For each host that is still ours afterwards, what `hand_back` says."""
    failures = files.not_handed_back(out)
    left = [each for each in plan.targets.values() if each.borrowed and each.name not in failures]
    # A cancelled CI job gets SIGTERM seconds after SIGINT.
    with (
        suppress(KeyboardInterrupt),
        _handling([signal.SIGTERM, signal.SIGHUP], signal.SIG_IGN),
        _handling([signal.SIGINT], signal.default_int_handler),
    ):
        while left:
            _say(f"Handing {left[0].name} back; Ctrl-C stops waiting for that.")
            failures[left[0].name] = hand_back(left[0])
            if not left.pop(0).borrowed:
                _say("It is on its own kernel and settings again.")
    advice = "{0} is not handed back; run `leakbench restore --machine {0}`"
    return [*filter(None, failures.values()), *(advice.format(each.name) for each in left)]


def guard(plan: Plan, out: Path) -> None:
    """Make this process, which is Snakemake, hand the hosts back before it exits."""

    def end() -> None:
        for failure in hand_all_back(plan, out):
            _say(f"leakbench: {failure}")

    def stop(number: int, frame: FrameType | None) -> None:
        # Snakemake would wait for the running step, which may take hours. This is its scheduler's
        # thread, so it starts no other.
        for each in _heeded():
            signal.signal(each, signal.SIG_IGN)
        for step in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                step.kill()
        _say("Stopped early. The same command resumes.")
        end()
        os._exit(128 + number)

    if any(target.remote for target in plan.targets.values()):
        atexit.register(end)
        for number in _heeded():
            signal.signal(number, stop)
