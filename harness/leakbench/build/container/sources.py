# SPDX-License-Identifier: MIT
"""Debian's image lists its apt sources in stanzas, and recipes read them as lines."""

from pathlib import Path

from leakbench.storage import write_atomic


def flatten(system: Path) -> None:
    """Move debian.sources into sources.list, with the components of a root that we make."""
    stanzas = system / "etc/apt/sources.list.d/debian.sources"
    if not stanzas.exists():
        return
    lines = []
    for stanza in stanzas.read_text().split("\n\n"):
        fields = {
            name: value.split()
            for name, _, value in (line.partition(":") for line in stanza.splitlines())
        }
        for uri in fields.get("URIs", []):
            lines += [f"deb {uri} {suite} main non-free\n" for suite in fields["Suites"]]
    write_atomic(system / "etc/apt/sources.list", "".join(lines))
    stanzas.unlink()
