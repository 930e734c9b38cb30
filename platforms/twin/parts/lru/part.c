// SPDX-License-Identifier: GPL-2.0-only
/* A slot's state is the time of its last use, and 0 while it is empty. */
#include "part.h"

struct lru {
	uint64_t uses;
	unsigned ways;
};

void *part_start(const struct place *place)
{
	struct lru *lru = twin_memory(place, sizeof(*lru));

	lru->ways = place->ways;
	return lru;
}

void part_hit(void *self, const struct requester *by, struct slot *set, unsigned way)
{
	set[way].state = ++((struct lru *)self)->uses;
}

void part_fill(void *self, const struct requester *by, struct slot *set, unsigned way)
{
	part_hit(self, by, set, way);
}

void part_drop(void *self, struct slot *slot)
{
	slot->state = 0;
}

/* The way is packed under the time, so that the search is a minimum without branches. */
static uint64_t older(uint64_t oldest, const struct slot *set, unsigned way)
{
	uint64_t age = set[way].state * MAX_WAYS + way;

	return age < oldest ? age : oldest;
}

unsigned part_victim(void *self, const struct requester *by, struct slot *set, uint64_t ways)
{
	unsigned count = ((struct lru *)self)->ways;
	uint64_t oldest = UINT64_MAX;

	if (ways == ALL_WAYS >> (MAX_WAYS - count)) {
#pragma GCC unroll 4
		for (unsigned way = 0; way < count; way++)
			oldest = older(oldest, set, way);
	} else {
		for (; ways; ways &= ways - 1)
			oldest = older(oldest, set, __builtin_ctzll(ways));
	}
	return oldest % MAX_WAYS;
}
