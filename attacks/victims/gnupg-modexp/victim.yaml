# SPDX-License-Identifier: MIT
format: 1
name: gnupg-modexp
summary: GnuPG 1.4's square-and-multiply exponentiation, which the CATalyst paper attacks
attacks: [prime-probe-llc]
build:
  sources: [victim.c]
  # Each routine has one copy, as in the library's own build, and none leaves the marked pages.
  cflags: [-fno-inline, -fno-builtin, -fno-reorder-blocks-and-partition, -fno-tree-vectorize]
  debian:
    gnupg1: {include: [include, mpi, mpi/generic]}
