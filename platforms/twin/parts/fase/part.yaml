# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: fase
summary: FASe's flush of the L1D, which can keep the lines that were used since the last one
kind: control
arches: [riscv64]
mechanisms: [fase, l1d-flush]
parameters:
  visit: {default: 3, least: 1}  # cycles for each line that it looks at
  writeback: {default: 40}  # and for each that it writes back
