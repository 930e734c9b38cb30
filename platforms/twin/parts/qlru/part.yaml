# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: qlru
summary: Quad-age LRU, which gives each line an age from 0 to 3 and replaces the first of age 3
kind: replacement
# The defaults are what uops.info calls QLRU_H11_M1_R0_U0.
parameters:
  hit_3: {default: 1, most: 2}  # the age after a hit at age 3
  hit_2: {default: 1, most: 1}  # and at age 2; a younger line goes to 0
  fill: {default: 1, most: 3}  # the age of a new line
  empty_last: {default: 0, most: 1}  # 1 fills the last empty way, and not the first (R2)
  spares_used: {default: 0, most: 1}  # 1 does not age the line that was just used (U1)
