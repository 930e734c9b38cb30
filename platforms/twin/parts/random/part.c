// SPDX-License-Identifier: GPL-2.0-only
#include "part.h"

struct random {
	struct noise noise;
	unsigned ways;
	bool empty_first;
};

void *part_start(const struct place *place)
{
	struct random *random = twin_memory(place, sizeof(*random));

	*random =
		(struct random){ { place->seed }, place->ways, twin_number(place, "empty_first") };
	return random;
}

unsigned part_victim(void *self, const struct requester *by, struct slot *set, uint64_t ways)
{
	struct random *random = self;
	uint64_t empty = random->empty_first ? empty_ways(set, random->ways) & ways : 0;

	if (empty)
		return __builtin_ctzll(empty);
	for (uint64_t skip = noise_up_to(&random->noise, __builtin_popcountll(ways) - 1); skip;
	     skip--)
		ways &= ways - 1;
	return __builtin_ctzll(ways);
}
