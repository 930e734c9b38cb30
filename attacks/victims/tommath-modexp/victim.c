// SPDX-License-Identifier: MIT
/* The function that LibTomMath's mp_exptmod() calls for an odd modulus of no special form. */
#define ALGORITHM SLIDING_WINDOW
#define WINDOW WINDOW_BITS
/* The reduction alone has an array of 8 KiB there. */
#define STACK_PAGES 3
/* Three squares and seven multiplies make the table. The fixed window follows. */
#define OPENING (3 + 7 + WINDOW + 1)

#include "routines.h"

#define mp_sqr(...) (pause_before(false), mp_sqr(__VA_ARGS__))
#define mp_mul(...) (pause_before(true), mp_mul(__VA_ARGS__))
#include <bn_s_mp_exptmod_fast.c> // NOLINT(bugprone-suspicious-include)
#undef mp_sqr
#undef mp_mul

#define DIGITS(limbs) ((limbs) * LIMB_BITS / MP_DIGIT_BIT + 1)
/* The library sizes its multipliers like the modulus. With room for a product, they never move. */
#define PRODUCT_DIGITS (2 * DIGITS(work.limbs) + 1)
#define MONTGOMERY 0

void *arena_calloc(size_t count, size_t bytes)
{
	return allocate(count * bytes);
}

void *arena_realloc(void *old, size_t old_bytes, size_t bytes)
{
	mp_digit *digits = allocate(bytes);

	for (size_t digit = 0; digit < MP_MIN(old_bytes, bytes) / sizeof(*digits); digit++)
		digits[digit] = ((mp_digit *)old)[digit];
	return digits;
}

void arena_free(void *memory, size_t bytes)
{
	(void)memory;
	(void)bytes;
}

/* The compiler calls this for mp_div(), whose divisors are digits. Its own is on no marked page. */
__attribute__((used)) static mp_word __udivti3(mp_word number, mp_word divisor)
{
	mp_word rest = 0;

	for (int bit = 0; bit < 2 * LIMB_BITS; bit++) {
		bool fits;

		rest = rest << 1 | number >> (2 * LIMB_BITS - 1);
		fits = rest >= divisor;
		rest -= fits ? divisor : 0;
		number = number << 1 | fits;
	}
	return number;
}

/* Regroups a number from words of `from_bits` into words of `to_bits`, and pads it with zeros. */
static void regroup(uint64_t *to, size_t to_words, int to_bits, const uint64_t *from,
		    size_t from_words, int from_bits)
{
	mp_word held = 0;
	int bits = 0;

	for (size_t word = 0, next = 0; word < to_words; word++) {
		for (; bits < to_bits; bits += from_bits, next++)
			held |= (mp_word)(next < from_words ? from[next] : 0) << bits;
		to[word] = held & UINT64_MAX >> (LIMB_BITS - to_bits);
		held >>= to_bits;
		bits -= to_bits;
	}
}

static mp_int as_mp_int(mp_digit *digits, int room, const uint64_t *limbs, size_t count)
{
	mp_int number = { .used = room, .alloc = room, .dp = digits };

	regroup(digits, room, MP_DIGIT_BIT, limbs, count, LIMB_BITS);
	mp_clamp(&number);
	return number;
}

static void check(mp_err error)
{
	if (error != MP_OKAY)
		errx(EXIT_FAILURE, "LibTomMath fails with error %d", error);
}

static void power(uint64_t *result, const uint64_t *base, const uint64_t *exponent, size_t limbs)
{
	mp_digit b_digits[DIGITS(work.limbs)], e_digits[DIGITS(limbs)], m_digits[PRODUCT_DIGITS];
	mp_int b = as_mp_int(b_digits, DIGITS(work.limbs), base, work.limbs);
	mp_int e = as_mp_int(e_digits, DIGITS(limbs), exponent, limbs);
	mp_int m = as_mp_int(m_digits, PRODUCT_DIGITS, work.modulus, work.limbs), r = { 0 };

	check(s_mp_exptmod_fast(&b, &e, &m, &r, MONTGOMERY));
	regroup(result, work.limbs, LIMB_BITS, r.dp, r.used, MP_DIGIT_BIT);
}

static void spare_multiply(void)
{
	mp_digit b_digits[PRODUCT_DIGITS], m_digits[DIGITS(VICTIM_LIMBS)], inverse;
	mp_int b = as_mp_int(b_digits, PRODUCT_DIGITS, work.base, VICTIM_LIMBS);
	mp_int m = as_mp_int(m_digits, DIGITS(VICTIM_LIMBS), work.modulus, VICTIM_LIMBS);

	check(mp_montgomery_setup(&m, &inverse));
	check(mp_mul(&b, &b, &b));
	check(s_mp_montgomery_reduce_fast(&b, &m, inverse));
}

static const char *square_code(void)
{
	return (const char *)s_mp_sqr_fast;
}

/* The library first allocates room for the base and the 16 multipliers of its widest window. */
static size_t multiplier_bytes(void)
{
	return (1 + TAB_SIZE / 2) * PRODUCT_DIGITS * sizeof(mp_digit);
}
