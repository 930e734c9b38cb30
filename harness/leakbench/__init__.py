# SPDX-License-Identifier: MIT
"""Leakage and overhead of side-channel defenses. `docs/report.md` describes the names below."""

# The preflight check imports this on old Pythons with nothing installed, so the API loads lazily.
from typing import TYPE_CHECKING

from leakbench import _moved  # noqa: F401

__all__ = ["BadInput", "Leakage", "Results", "leakage", "load", "overhead"]

if TYPE_CHECKING:
    from leakbench.analysis.own_table import Leakage
    from leakbench.api import Results, leakage, load, overhead
    from leakbench.errors import BadInput
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'leakbench' has no attribute {name!r}")
        from leakbench import api

        return getattr(api, name)

    def __dir__():
        return sorted({*globals(), *__all__})
