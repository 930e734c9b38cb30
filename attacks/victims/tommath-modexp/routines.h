/* SPDX-License-Identifier: MIT */
/* LibTomMath's own source, unmodified: all that its exponentiation calls. */
#pragma once

/* Windows of at most 5 bits, which is the usual size for exponents of up to 450. */
#define MP_LOW_MEM
#define MP_FIXED_CUTOFFS
#define MP_MALLOC arena_malloc
#define MP_CALLOC arena_calloc
#define MP_REALLOC arena_realloc
#define MP_FREE arena_free

#include <tommath_private.h>

#include "library_modexp.h"

ON_THE_SQUARE_PAGE typeof(s_mp_sqr_fast) s_mp_sqr_fast;
/* It runs only in the set-up. There, it saves a page of the quota. */
ON_THE_SQUARE_PAGE typeof(mp_div) mp_div;

/* These would take up marked pages, and serve only longer or special moduli. */
#undef BN_MP_DR_SETUP_C
#undef BN_MP_MONTGOMERY_REDUCE_C
#undef BN_MP_REDUCE_2K_SETUP_C
#undef BN_S_MP_BALANCE_MUL_C
#undef BN_S_MP_KARATSUBA_MUL_C
#undef BN_S_MP_KARATSUBA_SQR_C
#undef BN_S_MP_MUL_DIGS_C
#undef BN_S_MP_SQR_C
#undef BN_S_MP_TOOM_MUL_C
#undef BN_S_MP_TOOM_SQR_C

// NOLINTBEGIN(bugprone-suspicious-include)
#include <bn_mp_2expt.c>
#include <bn_mp_add.c>
#include <bn_mp_clamp.c>
#include <bn_mp_clear.c>
#include <bn_mp_cmp.c>
#include <bn_mp_cmp_mag.c>
#include <bn_mp_copy.c>
#include <bn_mp_count_bits.c>
#include <bn_mp_div.c>
#include <bn_mp_div_2d.c>
#include <bn_mp_exch.c>
#include <bn_mp_grow.c>
#include <bn_mp_init.c>
#include <bn_mp_init_copy.c>
#include <bn_mp_init_size.c>
#include <bn_mp_lshd.c>
#include <bn_mp_mod.c>
#include <bn_mp_mod_2d.c>
#include <bn_mp_montgomery_calc_normalization.c>
#include <bn_mp_montgomery_setup.c>
#include <bn_mp_mul.c>
#include <bn_mp_mul_2.c>
#include <bn_mp_mul_2d.c>
#include <bn_mp_mul_d.c>
#include <bn_mp_mulmod.c>
#include <bn_mp_rshd.c>
#include <bn_mp_set.c>
#include <bn_mp_sqr.c>
#include <bn_mp_sub.c>
#include <bn_mp_zero.c>
#include <bn_s_mp_add.c>
#include <bn_s_mp_montgomery_reduce_fast.c>
#include <bn_s_mp_mul_digs_fast.c>
#include <bn_s_mp_sqr_fast.c>
#include <bn_s_mp_sub.c>
// NOLINTEND(bugprone-suspicious-include)
