# SPDX-License-Identifier: MIT
"""The regression gate: what changed between two summaries, and whether that fails a build."""
