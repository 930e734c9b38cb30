# SPDX-License-Identifier: MIT
"""Packages with their versions. Where several versions of one were used, commas part them."""

from collections.abc import Iterable, Mapping


def merged(lists: Iterable[Mapping[str, str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for versions in lists:
        for name, version in versions.items():
            if found.setdefault(name, version) != version:
                found[name] = ", ".join(sorted(_each(found[name]) | _each(version)))
    return dict(sorted(found.items()))


def differing(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The packages that both used, in different versions."""
    unequal = (name for name in then if now.get(name, then[name]) != then[name])
    pairs = {name: (_each(then[name]), _each(now[name])) for name in unequal}
    return sorted(name for name, (a, b) in pairs.items() if not (a <= b or b <= a))


def change(then: Mapping[str, str], now: Mapping[str, str]) -> str:
    """Nothing, or the difference in words."""
    if not (names := differing(then, now)):
        return ""
    more = f", and {len(names) - 1} more packages" if names[1:] else ""
    return f"{names[0]} {then[names[0]]} against {now[names[0]]}{more}"


def _each(version: str) -> set[str]:
    return set(version.split(", "))
