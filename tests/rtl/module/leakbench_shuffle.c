// SPDX-License-Identifier: MIT
/* Random loads, stores, atomics and flushes. test_core.py works out the digest without a cache. */
#include "supervisor.h"

#define WORDS 8192 /* twice the cache */
#define STEPS 20000

static volatile uint64_t words[WORDS];

static void flush(uint64_t mode)
{
	if (mode == 0)
		asm volatile(".4byte 0x0000000b" : : : "memory");
	else if (mode == 1)
		asm volatile(".4byte 0x0010000b" : : : "memory");
	else
		asm volatile(".4byte 0x0020000b" : : : "memory");
}

long on_write(const uint8_t *request, uint64_t bytes, void (*mark)(bool critical))
{
	uint64_t state = *(const uint64_t *)request, digest = 0, span = WORDS;

	for (int step = 0; step < STEPS; step++) {
		state = state * 6364136223846793005 + 1442695040888963407;

		uint64_t choice = state >> 56, at = (state >> 32) % span;

		if (choice < 3)
			flush(choice);
		else if (choice < 5)
			write_csr(0x8c0, choice & 1);
		else if (choice < 7)
			span = WORDS >> (state >> 32) % 12;
		else if (choice < 100)
			words[at] = state;
		else if (choice < 120)
			digest += __atomic_exchange_n(&words[at], state, __ATOMIC_RELAXED);
		else
			digest = digest * 31 + words[at];
	}
	write_csr(0x8c0, 0);
	for (int at = 0; at < WORDS; at++)
		digest = digest * 31 + words[at];
	/* The C library's write() passes its result through an int. */
	return (long)(digest % INT32_MAX);
}
