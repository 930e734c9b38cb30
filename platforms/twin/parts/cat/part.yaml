# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: cat
summary: Intel's Cache Allocation Technology, which limits the ways of the LLC that a CPU may fill
kind: control
arches: [x86_64]
mechanisms: [cat]
parameters:
  classes: {default: 4, least: 1, most: 16}
  min_ways: {default: 2, least: 1, most: 32}
