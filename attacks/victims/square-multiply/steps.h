/* SPDX-License-Identifier: MIT */
/* Square-and-multiply exponentiation, algorithm 1 of the CATalyst paper, a step at a time. */
#pragma once

#include <stdbool.h>

#include "modexp.h"

/* For a caller that is already inside a protected section. */
void modexp_start(const uint64_t *base, const uint64_t *exponent, size_t exponent_bits);
/*
 * One square or one multiply; a multiply if `as_if_one`, as after a bit of 1. Returns whether any
 * remain. Further steps go round the exponent again.
 */
bool modexp_step(bool as_if_one);
/* Where the square routine starts. */
const char *modexp_square_code(void);
