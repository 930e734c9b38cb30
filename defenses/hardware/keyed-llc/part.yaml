# SPDX-License-Identifier: GPL-2.0-only
format: 1
name: keyed
summary: A keyed index, which can be skewed, and can move to a new key a set at a time
replaceable: true
kind: index
parameters:
  period: {default: 100}  # requests to the LLC for each line that is moved; 0 keeps the key
  skews: {default: 1, least: 1, most: 64}  # groups of ways that have a function each
  latency: {default: 2}  # the cycles that the function takes
