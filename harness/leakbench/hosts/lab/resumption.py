# SPDX-License-Identifier: MIT
"""Going on with a results folder after the host has had a kernel upgrade, or loaded a module.

The folder remembers what its finished results were planned from, and the rest is planned from the
same. A change that the user means, such as a boot parameter or another processor, starts anew.
"""

from pathlib import Path

from leakbench.hosts.lab.loaders import Entry
from leakbench.hosts.lab.survey import Survey
from leakbench.results.stored import Stored

_OF_THE_KERNEL = ("release", "version", "cmdline", "config", "mitigations")


class _Basis(Stored):
    survey: Survey
    # Until a kernel of ours has given a result, a newly loaded driver may be the one that it lacks.
    modules_proven: bool


def _same_machine(then: Survey, now: Survey) -> bool:
    def marks(each: Survey) -> tuple[object, ...]:
        return each.machine_id, each.cpu_description, Entry("", False, each.cmdline, []).words

    upgraded = (then.release, then.version) != (now.release, now.version)
    return marks(then) == marks(now) and (upgraded or then.mitigations == now.mitigations)


class Resumption:
    def __init__(self, results: Path, host: str) -> None:
        self._file = results / "surveys" / f"{host}.json"

    def _basis(self, now: Survey) -> _Basis | None:
        basis = _Basis.load(self._file) if self._file.exists() else None
        return basis if basis and _same_machine(basis.survey, now) else None

    def continued(self, now: Survey) -> Survey:
        if not (basis := self._basis(now)):
            return now
        kept = [*_OF_THE_KERNEL, *["modules"] * basis.modules_proven]
        return now.model_copy(update={name: getattr(basis.survey, name) for name in kept})

    def keep(self, planned_from: Survey, *, own_kernel: bool) -> None:
        """Call it as a result is stored."""
        basis = self._basis(planned_from)
        if not basis or (own_kernel and not basis.modules_proven):
            _Basis(survey=planned_from, modules_proven=own_kernel).save(self._file)
