/* SPDX-License-Identifier: MIT */
/* In place of the file that GnuPG's configure script writes. */
#pragma once

#define SIZEOF_UNSIGNED_INT 4
#define SIZEOF_UNSIGNED_LONG 8
/* The algorithm of 1.4.13. Later versions default to a hardened sliding window. */
#define USE_ALGORITHM_SIMPLE_EXPONENTIATION
/* GnuPG's own looks the exponent's top byte up in a table, which is on no marked page. */
#define count_leading_zeros(count, limb) ((count) = __builtin_clzl(limb))
/* Defines the inline functions as ordinary ones, as mpi-inline.c does. */
#define G10_MPI_INLINE_DECL
