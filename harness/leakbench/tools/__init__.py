# SPDX-License-Identifier: MIT
"""What the commands other than `run` and `report` do. Only the command line uses it."""
