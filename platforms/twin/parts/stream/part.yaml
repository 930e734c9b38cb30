# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: stream
summary: L1 misses that move one way through a page fetch lines ahead into L2
kind: prefetcher
parameters:
  entries: {default: 32, least: 1, most: 64}
  trigger: {default: 3, least: 2, most: 64}
  window: {default: 4, least: 1, most: 64}
  degree: {default: 2, least: 1, most: 8}
  distance: {default: 20, least: 1, most: 64}
