# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: random
summary: Replaces a way at random
kind: replacement
parameters:
  empty_first: {default: 0, most: 1}  # 1 fills an empty way while there is one
