# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: plru
summary: Tree pseudo-LRU, in which each node points away from the half that was used last
kind: replacement
parameters:
  empty_first: {default: 1, most: 1}  # 0 follows the tree even past an empty way
