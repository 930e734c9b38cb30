# SPDX-License-Identifier: MIT
format: 1
name: "@NAME@"
summary: The L1D with the replacement policy in this folder
# Laid over the twin's machine file. The control is the same machine without it.
machine:
  l1d: {replacement: {part: "@NAME@", share: 4}}
