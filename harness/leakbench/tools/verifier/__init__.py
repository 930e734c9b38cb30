# SPDX-License-Identifier: MIT
"""The parts of `leakbench stores`."""
