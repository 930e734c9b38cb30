# SPDX-License-Identifier: MIT
format: 1
name: tommath-modexp
summary: LibTomMath's sliding-window exponentiation
attacks: [prime-probe-llc]
build:
  sources: [victim.c]
  # Each routine has one copy, as in the library's own build, and none leaves the marked pages.
  cflags: [-fno-inline, -fno-builtin, -fno-reorder-blocks-and-partition, -fno-tree-vectorize]
  debian:
    libtommath: {include: [.]}
