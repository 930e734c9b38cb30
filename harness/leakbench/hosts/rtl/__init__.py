# SPDX-License-Identifier: MIT
"""Rocket Chip's own RTL under Verilator, as a platform."""
