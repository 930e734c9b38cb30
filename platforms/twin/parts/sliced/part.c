// SPDX-License-Identifier: GPL-2.0-only
#include "part.h"

#define MAX_BITS 3

struct sliced {
	uint32_t set_mask, bits, hash[MAX_BITS];
};

void *part_start(const struct place *place)
{
	static const char *const names[MAX_BITS] = { "bit0", "bit1", "bit2" };
	struct sliced *sliced = twin_memory(place, sizeof(*sliced));

	for (; sliced->bits < MAX_BITS && twin_number(place, names[sliced->bits]); sliced->bits++)
		sliced->hash[sliced->bits] = twin_number(place, names[sliced->bits]) >> LINE_BITS;
	if (!(place->sets >> sliced->bits))
		twin_refuse(place, "has more slices than its cache has sets");
	sliced->set_mask = (place->sets >> sliced->bits) - 1;
	return sliced;
}

bool part_is_plain(void)
{
	return true;
}

uint32_t part_set(void *self, const struct requester *by, uint32_t line, unsigned way)
{
	const struct sliced *sliced = self;
	uint32_t set = line & sliced->set_mask;

	for (uint32_t bit = 0; bit < sliced->bits; bit++)
		set = set << 1 | __builtin_parity(line & sliced->hash[bit]);
	return set;
}
