// SPDX-License-Identifier: MIT
/*
 * Montgomery arithmetic with one leak: which of two routines runs. Every fetch and load that
 * depends on the exponent is in the section `modexp_code` or in `work`, which share no page with
 * anything else.
 */
#include "steps.h"

#include <err.h>
#include <protect.h>
#include <stdlib.h>

#include "victim.h"

#define LIMB_BITS 64
#define ON_ITS_OWN_PAGE __attribute__((section("modexp_code"), aligned(PAGE_BYTES), noinline, used))
#define INLINED static inline __attribute__((always_inline))

typedef unsigned __int128 wide;

/* Subsection 1 follows all the functions, and fills the last one's page. */
asm(".pushsection modexp_code, \"ax\"; .subsection 1; .balign 4096; .popsection");
/* The linker defines these. */
extern const char code_start[] asm("__start_modexp_code"), code_end[] asm("__stop_modexp_code");

static struct {
	_Alignas(PAGE_BYTES) size_t limbs;
	size_t bits, bits_left;
	bool multiply_due;
	uint64_t inverse; /* -1 / modulus, modulo 2^64 */
	uint64_t modulus[MODEXP_MAX_LIMBS];
	uint64_t exponent[MODEXP_MAX_LIMBS];
	uint64_t result[MODEXP_MAX_LIMBS];
	uint64_t factor[MODEXP_MAX_LIMBS];
	uint64_t sum[MODEXP_MAX_LIMBS + 1];
} work;

/* R and R^2 modulo the modulus, where R is 2^(64 limbs). */
static uint64_t radix[MODEXP_MAX_LIMBS], radix_squared[MODEXP_MAX_LIMBS];

/* Moves the sum, which is below twice the modulus, to the result, and leaves it zero. */
INLINED void reduce_sum(void)
{
	uint64_t borrow = 0, keep;

	for (size_t limb = 0; limb < work.limbs; limb++) {
		wide difference = (wide)work.sum[limb] - work.modulus[limb] - borrow;

		work.result[limb] = difference;
		borrow = difference >> LIMB_BITS & 1;
	}
	keep = -(borrow & ~work.sum[work.limbs]);
	for (size_t limb = 0; limb < work.limbs; limb++) {
		work.result[limb] ^= (work.result[limb] ^ work.sum[limb]) & keep;
		work.sum[limb] = 0;
	}
	work.sum[work.limbs] = 0;
}

/* result = result * factor / R. Each round adds the multiple of the modulus that clears a limb. */
INLINED void montgomery_product(const uint64_t *factor)
{
	size_t limbs = work.limbs;

	for (size_t round = 0; round < limbs; round++) {
		uint64_t digit = factor[round];
		wide product = (wide)digit * work.result[0] + work.sum[0];
		uint64_t multiple = (uint64_t)product * work.inverse;
		wide cleared = (wide)multiple * work.modulus[0] + (uint64_t)product;

		for (size_t limb = 1; limb < limbs; limb++) {
			product = (wide)digit * work.result[limb] + work.sum[limb] +
				  (product >> LIMB_BITS);
			cleared = (wide)multiple * work.modulus[limb] + (uint64_t)product +
				  (cleared >> LIMB_BITS);
			work.sum[limb - 1] = cleared;
		}
		cleared = (cleared >> LIMB_BITS) + (product >> LIMB_BITS) + work.sum[limbs];
		work.sum[limbs - 1] = cleared;
		work.sum[limbs] = cleared >> LIMB_BITS;
	}
	reduce_sum();
}

/* No faster than a multiply, so that the time of a step is not a second leak. */
ON_ITS_OWN_PAGE static void square(void)
{
	const uint64_t *factor = work.result;

	asm("" : "+r"(factor));
	montgomery_product(factor);
}

ON_ITS_OWN_PAGE static void multiply(void)
{
	const uint64_t *factor = work.factor;

	asm("" : "+r"(factor));
	montgomery_product(factor);
}

ON_ITS_OWN_PAGE bool modexp_step(bool as_if_one)
{
	if (work.multiply_due | as_if_one) {
		multiply();
		work.multiply_due = false;
	} else {
		size_t bit = (work.bits_left ? work.bits_left : work.bits) - 1;

		work.bits_left = bit;
		work.multiply_due = work.exponent[bit / LIMB_BITS] >> bit % LIMB_BITS & 1;
		square();
	}
	return (work.bits_left != 0) | work.multiply_due;
}

const char *modexp_square_code(void)
{
	return (const char *)square;
}

void modexp_mark_pages(void)
{
	protect_region(code_start, code_end - code_start);
	protect_region(&work, sizeof(work));
}

static void copy(uint64_t *to, const uint64_t *from, size_t limbs)
{
	for (size_t limb = 0; limb < limbs; limb++)
		to[limb] = from[limb];
}

static void set_to_one(uint64_t *number)
{
	for (size_t limb = 0; limb < work.limbs; limb++)
		number[limb] = limb == 0;
}

/* result = result * R, by doubling. */
static void shift_by_radix(void)
{
	for (size_t left = LIMB_BITS * work.limbs; left; left--) {
		for (size_t limb = 0; limb < work.limbs; limb++) {
			work.sum[limb] |= work.result[limb] << 1;
			work.sum[limb + 1] = work.result[limb] >> (LIMB_BITS - 1);
		}
		reduce_sum();
	}
}

void modexp_set_modulus(const uint64_t *modulus, size_t limbs)
{
	if (!limbs || limbs > MODEXP_MAX_LIMBS || !(modulus[0] & 1))
		errx(EXIT_FAILURE, "the modulus must be odd, in 1 to %d limbs", MODEXP_MAX_LIMBS);
	work.limbs = limbs;
	copy(work.modulus, modulus, limbs);
	/* Each of Newton's steps doubles the bits that are right. */
	work.inverse = -1;
	for (int right = 1; right < LIMB_BITS; right *= 2)
		work.inverse *= 2 + modulus[0] * work.inverse;
	set_to_one(work.result);
	shift_by_radix();
	copy(radix, work.result, limbs);
	shift_by_radix();
	copy(radix_squared, work.result, limbs);
}

void modexp_start(const uint64_t *base, const uint64_t *exponent, size_t exponent_bits)
{
	if (!exponent_bits || exponent_bits > (size_t)LIMB_BITS * MODEXP_MAX_LIMBS)
		errx(EXIT_FAILURE, "an exponent has 1 to %d bits", LIMB_BITS * MODEXP_MAX_LIMBS);
	copy(work.result, base, work.limbs);
	copy(work.factor, radix_squared, work.limbs);
	multiply();
	copy(work.factor, work.result, work.limbs);
	copy(work.result, radix, work.limbs);
	copy(work.exponent, exponent, (exponent_bits + LIMB_BITS - 1) / LIMB_BITS);
	work.bits = work.bits_left = exponent_bits;
	work.multiply_due = false;
}

void modexp(uint64_t *result, const uint64_t *base, const uint64_t *exponent, size_t exponent_bits)
{
	protect_enter();
	modexp_start(base, exponent, exponent_bits);
	while (modexp_step(false))
		continue;
	set_to_one(work.factor);
	multiply();
	copy(result, work.result, work.limbs);
	protect_leave();
}
