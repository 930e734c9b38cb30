# SPDX-License-Identifier: MIT
"""What differed around two runs: machines, versions and settings."""

from leakbench.results.summary import SNAPSHOT, Provenance
from leakbench.tools.compare.outcome import Difference


def changes(old: Provenance, new: Provenance) -> list[Difference]:
    before, after = _facts(old), _facts(new)
    return [
        Difference(what=what, old=before.get(what), new=after.get(what))
        for what in before | after
        if before.get(what) != after.get(what)
    ]


def _facts(provenance: Provenance) -> dict[str, str]:
    runs = provenance.runs
    facts = {
        f"run: {key}": ", ".join(sorted({run[key] for run in runs if key in run}))
        for key in sorted({key for run in runs for key in run} - {"date", SNAPSHOT})
    }
    for name, machine in provenance.machines.items():
        about = {
            "platform": machine.platform,
            "description": machine.description,
            "virtual": "yes" if machine.virtual else "no",
        }
        facts |= {f"{name}: {label}": text for label, text in (about | machine.facts).items()}
    facts |= {f"Debian package {name}": each for name, each in provenance.packages.items()}
    facts |= {f"Python package {name}": each for name, each in provenance.python_packages.items()}
    return facts
