# SPDX-License-Identifier: MIT
"""Finding a machine's caches, timer and prefetchers from timing alone."""
