// SPDX-License-Identifier: MIT
#include <protect.h>

#include "victim.h"

#define KEY_BYTES 16

static volatile uint32_t table[256];

/* Replace this with your own function. */
static uint32_t under_test(const uint8_t *key)
{
	uint32_t sum = 0;

	for (int i = 0; i < KEY_BYTES; i++)
		sum += table[key[i]];
	return sum;
}

/* An attack that watches a shared table looks here. Prime+Probe needs none. */
struct table victim_setup(void *shared)
{
	(void)shared;
	for (int i = 0; i < 256; i++)
		table[i] = i;
	return (struct table){ .offset = 0, .bytes = LINE_BYTES };
}

uint64_t victim_run(void *shared, unsigned int secret)
{
	uint8_t key[KEY_BYTES];
	uint64_t result;

	(void)shared;
	/* One key for each class, by arithmetic alone: a branch here would be the leak. */
	for (int i = 0; i < KEY_BYTES; i++)
		key[i] = secret * 0xa0 + i;
	protect_enter();
	result = under_test(key);
	protect_leave();
	return result;
}
