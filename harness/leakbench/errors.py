# SPDX-License-Identifier: MIT
"""The errors that reach the user as one message, and the exit status of each."""

import difflib
import sys
from collections.abc import Iterable


class LeakbenchError(Exception):
    """A run or a build failed."""

    exit_status = 1


class Unsupported(LeakbenchError):
    """A platform lacks something that a test needs."""


class BadInput(LeakbenchError):
    """Something the user gave is wrong. The message names the cause and the fix."""

    exit_status = 2


def notice(text: str) -> None:
    """Tell the user at once what takes time, or goes another way than they asked."""
    print(f"leakbench: {printable_lines(text)}", file=sys.stderr, flush=True)


def suggest(name: str, valid: Iterable[str]) -> str:
    """The fix for a wrong name: the nearest valid one, or all of them if none is near."""
    names = sorted(valid)
    if near := difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5):
        return f"did you mean '{near[0]}'?"
    return f"choose from {', '.join(names)}" if names else "there are none to choose from"


def printable(text: str) -> str:
    """A name in a user's file must not be able to send commands to the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.expandtabs().split("\n")))
