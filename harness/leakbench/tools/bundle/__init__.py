# SPDX-License-Identifier: MIT
"""One archive of a run, from which another machine can report it or repeat it."""
