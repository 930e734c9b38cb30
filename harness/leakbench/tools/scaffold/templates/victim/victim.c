// SPDX-License-Identifier: MIT
#include <protect.h>

#include "victim.h"

const size_t victim_secret_bytes = 16;

static volatile uint32_t table[256] = { 1, 2, 3 };

/* Replace this with your own function. */
static uint32_t under_test(const uint8_t *key)
{
	uint32_t sum = 0;

	for (size_t i = 0; i < victim_secret_bytes; i++)
		sum += table[key[i]];
	return sum;
}

/* The secret is all zeros or fresh random bytes. Return something that is computed from it. */
uint64_t victim_use(const uint8_t *secret)
{
	uint64_t result;

	protect_enter();
	result = under_test(secret);
	protect_leave();
	return result;
}
