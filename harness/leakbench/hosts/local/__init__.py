# SPDX-License-Identifier: MIT
"""The machine that leakbench runs on."""
