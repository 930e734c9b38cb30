/* SPDX-License-Identifier: MIT */
/*
 * Makes a victim, and modexp.h's functions, out of a library's exponentiation. The library runs as
 * a coroutine, one square or one multiply for each victim_run().
 *
 * One source file includes this and then the library, so that both are on the marked pages. It
 * first defines ALGORITHM, WINDOW (in bits), STACK_PAGES, and OPENING: the number of squares and
 * multiplies that come before the first of the key's.
 */
#pragma once

#include <err.h>
#include <protect.h>
#include <stdlib.h>
#include <ucontext.h>

#include "modexp.h"
#include "service.h"
#include "status.h"
#include "victim.h"

#define LIMB_BITS 64
#define VICTIM_LIMBS 8
#define KEY_LIMBS (KEY_BYTES / sizeof(uint64_t))

/* What the including file implements. The exponent's top limb may be 0, but not the modulus's. */
static void power(uint64_t *result, const uint64_t *base, const uint64_t *exponent, size_t limbs);
/* A multiply and its reduction, by the library's routines, that leaves the power as it is. */
static void spare_multiply(void);
static const char *square_code(void);
/* How much of the arena's start holds the multipliers, for any exponent. */
static size_t multiplier_bytes(void);

/* Compilers emit this ahead of the file's functions, and subsection 1 follows them all. */
asm(".pushsection .text; .balign 4096; code_start:; .subsection 1; .balign 4096; code_end:;"
    ".popsection");
extern const char code_start[] __attribute__((visibility("hidden")));
extern const char code_end[] __attribute__((visibility("hidden")));

/*
 * Each time slot starts with a cold L1I. On a page with routines that a multiply calls, their
 * misses would have the stream prefetcher fetch the square routine in every slot.
 */
#define ON_THE_SQUARE_PAGE __attribute__((section("square_page")))
asm(".pushsection square_page, \"ax\"; .subsection 1; .balign 4096; .popsection");
extern const char square_start[] asm("__start_square_page"), square_end[] asm("__stop_square_page");

static struct {
	_Alignas(PAGE_BYTES) char stack[STACK_PAGES * PAGE_BYTES];
	bool stepping, as_if_one, multiplied;
	unsigned int unpaused; /* operations left that join the current time slot */
	size_t limbs, allocated;
	uint64_t modulus[MODEXP_MAX_LIMBS], base[VICTIM_LIMBS], exponent[KEY_LIMBS + 1];
	char arena[8 * PAGE_BYTES];
} work;

/* While it steps, the victim keeps to the stack and one more page. */
#define STEPPING_BYTES (sizeof(work.stack) + PAGE_BYTES)

/* Every time slot uses these alike, so they need no marked page. */
static ucontext_t caller, coroutine;

/* The library's heap. Nothing is freed until the next exponentiation starts. */
static void *allocate(size_t bytes)
{
	char *start = work.arena + work.allocated;
	char *end = work.stepping ? (char *)&work + STEPPING_BYTES : (char *)(&work.arena + 1);

	bytes += -bytes % sizeof(uint64_t);
	if (bytes > (size_t)(end - start))
		errx(EXIT_FAILURE, "the library needs more memory than its arena has");
	work.allocated += bytes;
	for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
		__builtin_memset(start + at, 0, sizeof(uint64_t));
	return start;
}

static void await_slot(void)
{
	for (;;) {
		swapcontext(&coroutine, &caller);
		if (!work.as_if_one)
			return;
		spare_multiply();
		work.multiplied = true;
	}
}

/* To be called ahead of each of the library's squares and multiplies. */
static void pause_before(bool multiply)
{
	if (!work.stepping)
		return;
	if (work.unpaused)
		work.unpaused--;
	else
		await_slot();
	work.multiplied = multiply;
}

/* The set-up shares a time slot with the key's first square. */
static void exponentiate_for_ever(void)
{
	uint64_t result[VICTIM_LIMBS];

	for (;;) {
		await_slot();
		work.unpaused = OPENING + 1;
		work.allocated = 0;
		power(result, work.base, work.exponent, KEY_LIMBS + 1);
	}
}

static void restart(void)
{
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = work.stack, .ss_size = sizeof(work.stack) };
	makecontext(&coroutine, exponentiate_for_ever, 0);
	swapcontext(&caller, &coroutine);
}

static void mark_code(void)
{
	if ((const char *)power < code_start || (const char *)power >= code_end)
		errx(EXIT_UNSUPPORTED, "this compiler moved the library off its marked pages");
	protect_region(code_start, code_end - code_start);
	protect_region(square_start, square_end - square_start);
}

void modexp_set_modulus(const uint64_t *modulus, size_t limbs)
{
	if (!limbs || limbs > MODEXP_MAX_LIMBS || !(modulus[0] & 1) || !modulus[limbs - 1])
		errx(EXIT_FAILURE, "the modulus must be odd, and fill 1 to %d limbs",
		     MODEXP_MAX_LIMBS);
	work.limbs = limbs;
	for (size_t limb = 0; limb < limbs; limb++)
		work.modulus[limb] = modulus[limb];
}

/* What section 6.2.2 of the CATalyst paper marks: the routines and the multipliers. */
void modexp_mark_pages(void)
{
	mark_code();
	if (multiplier_bytes())
		protect_region(work.arena, multiplier_bytes());
}

void modexp(uint64_t *result, const uint64_t *base, const uint64_t *exponent, size_t exponent_bits)
{
	size_t limbs = (exponent_bits + LIMB_BITS - 1) / LIMB_BITS;
	uint64_t low_bits[MODEXP_MAX_LIMBS];

	if (!limbs || limbs > MODEXP_MAX_LIMBS)
		errx(EXIT_FAILURE, "an exponent has 1 to %d bits", LIMB_BITS * MODEXP_MAX_LIMBS);
	for (size_t limb = 0; limb < limbs; limb++)
		low_bits[limb] = exponent[limb];
	low_bits[limbs - 1] &= UINT64_MAX >> -exponent_bits % LIMB_BITS;
	protect_enter();
	work.allocated = 0;
	power(result, base, low_bits, limbs);
	protect_leave();
}

/* The key's first byte is the most significant. */
void victim_plant_key(const uint8_t *key)
{
	for (int byte = 0; byte < KEY_BYTES; byte++) {
		uint64_t *limb = &work.exponent[(KEY_BYTES - 1 - byte) / sizeof(*limb)];

		*limb = *limb << 8 | key[byte];
	}
	restart();
}

struct table victim_setup(void *shared)
{
	/* The prime 2^512 - 569. */
	static const uint64_t modulus[VICTIM_LIMBS] = { -569, -1, -1, -1, -1, -1, -1, -1 };
	struct service *service = shared;

	service->algorithm = ALGORITHM;
	service->offsets[0] = (uintptr_t)square_code() % PAGE_BYTES;
	modexp_set_modulus(modulus, VICTIM_LIMBS);
	/* Of full length, since libraries take short cuts on small numbers. */
	for (size_t limb = 0; limb < VICTIM_LIMBS; limb++)
		work.base[limb] = 0x9e3779b97f4a7c15 * (limb + 1);
	/* They also skip leading zeros, so one fixed window goes ahead of the key. */
	work.exponent[KEY_LIMBS] = 1 << (WINDOW - 1);
	work.stepping = true;
	mark_code();
	protect_region(&work, STEPPING_BYTES);
	/* One section for good, or a defense could shake off the attacker just by moving pages. */
	protect_enter();
	atexit(protect_leave);
	restart();
	return (struct table){ .offset = 0, .bytes = sizeof(*service) };
}

/*
 * Class 0 gets the next step, which under the trials' key of zeros is a square. Class 1 gets a
 * multiply. Returns whether it was a multiply.
 */
uint64_t victim_run(void *shared, unsigned int secret)
{
	const struct service *service = shared;

	if (service->restart)
		restart();
	work.as_if_one = secret & 1;
	swapcontext(&caller, &coroutine);
	return work.multiplied;
}
