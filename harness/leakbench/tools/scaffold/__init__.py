# SPDX-License-Identifier: MIT
"""Working folders to start an attack, victim, workload or defense from."""
