# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: stride
summary: Equally spaced loads by one instruction fetch a stride ahead into L1
kind: prefetcher
mechanisms: [stride-prefetcher]
parameters:
  entries: {default: 24, least: 1, most: 64}
  pc_bits: {default: 8, most: 12}
  trigger: {default: 3, least: 2, most: 64}
  max_bytes: {default: 2048, least: 1, most: 4096}
