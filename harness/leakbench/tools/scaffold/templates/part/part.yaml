# SPDX-License-Identifier: MIT
format: 1
name: "@NAME@"
summary: Replaces the oldest line, but a process that holds its share of a set replaces its own
kind: replacement  # or index, inclusion, prefetcher, control
parameters:
  share: {default: 4, least: 1, most: 64}  # ways
