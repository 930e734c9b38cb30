# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: sliced
summary: Low bits pick a set within a slice, and parities of address bits pick the slice
kind: index
# For each bit of the slice's number, the address bits whose parity it is. 0 ends the list.
parameters:
  bit0: {default: 0x1b5f575440, most: 0x3fffffffff}
  bit1: {default: 0, most: 0x3fffffffff}
  bit2: {default: 0, most: 0x3fffffffff}
