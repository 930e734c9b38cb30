// SPDX-License-Identifier: MIT
/* The guess is all zeros, like the fixed secret, which therefore takes longest. */
#include <protect.h>

#include "victim.h"

#define TAG_BYTES 256

const size_t victim_secret_bytes = TAG_BYTES;
static volatile uint8_t guess[TAG_BYTES];

uint64_t victim_use(const uint8_t *secret)
{
	size_t matching = 0;

	protect_enter();
	while (matching < TAG_BYTES && secret[matching] == guess[matching])
		matching++;
	protect_leave();
	return matching;
}
