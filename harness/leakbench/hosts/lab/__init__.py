# SPDX-License-Identifier: MIT
"""Dedicated lab hosts: what they are, and how they boot our kernels and come back."""
