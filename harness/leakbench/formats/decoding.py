# SPDX-License-Identifier: MIT
"""The text of a file that a person or a program saved."""

from charset_normalizer import from_bytes

# What editors, shells and spreadsheets write. Any more would only allow wrong guesses.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode(data: bytes) -> str | None:
    """None if it is no text."""
    found = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    return None if found is None else str(found)
