# SPDX-License-Identifier: MIT
"""The text of a file that a person or a program saved."""

from json import detect_encoding

from bs4 import UnicodeDammit

# Latin-1 takes any bytes, so it never comes to a statistical guess, which garbles short texts.
_LEGACY = ["windows-1252", "latin-1"]


def decode(data: bytes) -> str:
    return UnicodeDammit(data, [detect_encoding(data), *_LEGACY]).unicode_markup or ""
