// SPDX-License-Identifier: GPL-2.0-only
/*
 * The family that Abel and Reineke (2020) found in Intel's L2 and L3. After every access the set
 * ages until some line is 3. A slot's state is 3 less its age, so an unused one is the oldest.
 */
#include "part.h"

#define OLDEST 3

struct qlru {
	unsigned ways;
	uint8_t after_hit[OLDEST + 1], after_fill;
	bool empty_last, spares_used;
};

void *part_start(const struct place *place)
{
	struct qlru *qlru = twin_memory(place, sizeof(*qlru));

	*qlru = (struct qlru){
		.ways = place->ways,
		.after_hit = { OLDEST - twin_number(place, "hit_3"),
			       OLDEST - twin_number(place, "hit_2"), OLDEST, OLDEST },
		.after_fill = OLDEST - twin_number(place, "fill"),
		.empty_last = twin_number(place, "empty_last"),
		.spares_used = twin_number(place, "spares_used"),
	};
	return qlru;
}

/* Ages the slots of @ways together until one is the oldest, and returns the first such. */
static unsigned age(struct slot *set, uint64_t ways)
{
	uint64_t years = OLDEST + 1;
	unsigned first = 0;

	for (uint64_t left = ways; left && years; left &= left - 1) {
		if (set[__builtin_ctzll(left)].state < years) {
			first = __builtin_ctzll(left);
			years = set[first].state;
		}
	}
	for (uint64_t left = years ? ways : 0; left; left &= left - 1)
		set[__builtin_ctzll(left)].state -= years;
	return first;
}

static void use(const struct qlru *qlru, struct slot *set, unsigned way, unsigned state)
{
	set[way].state = state;
	age(set, ALL_WAYS >> (MAX_WAYS - qlru->ways) & ~((uint64_t)qlru->spares_used << way));
}

void part_hit(void *self, const struct requester *by, struct slot *set, unsigned way)
{
	use(self, set, way, ((struct qlru *)self)->after_hit[set[way].state]);
}

void part_fill(void *self, const struct requester *by, struct slot *set, unsigned way)
{
	use(self, set, way, ((struct qlru *)self)->after_fill);
}

unsigned part_victim(void *self, const struct requester *by, struct slot *set, uint64_t ways)
{
	const struct qlru *qlru = self;
	uint64_t empty = empty_ways(set, qlru->ways) & ways;

	if (empty)
		return qlru->empty_last ? 63 - __builtin_clzll(empty) : __builtin_ctzll(empty);
	/* Under a mask, the line of age 3 may be out of reach. */
	return age(set, ways);
}
