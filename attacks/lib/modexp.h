/* SPDX-License-Identifier: MIT */
/*
 * What a victim that exponentiates offers to a workload. Numbers are arrays of 64-bit limbs, least
 * significant first. A process has one modulus and one exponentiation at a time.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MODEXP_MAX_LIMBS 64

/* The modulus is odd and above 1. Bases, which must be below it, and results have `limbs` too. */
void modexp_set_modulus(const uint64_t *modulus, size_t limbs);
/* Call once, after that: gives the victim's pages to protect_region(). */
void modexp_mark_pages(void);
/* One whole exponentiation, inside its own protect_enter() and protect_leave(). */
void modexp(uint64_t *result, const uint64_t *base, const uint64_t *exponent, size_t exponent_bits);
