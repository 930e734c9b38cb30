# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: non-inclusive
summary: A miss fills the LLC too, but a line that leaves it stays in the cores' caches
kind: inclusion
