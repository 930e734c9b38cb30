# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: sms
summary: Spatial memory streaming, which replays into L1 the lines that followed a load before
kind: prefetcher
mechanisms: [sms-prefetcher]
parameters:
  entries: {default: 16, least: 1, most: 64}
  generations: {default: 32, least: 1, most: 64}
  pc_bits: {default: 12, most: 12}
  region_bytes: {default: 1024, least: 128, most: 4096}
