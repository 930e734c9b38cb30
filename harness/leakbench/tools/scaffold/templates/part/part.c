// SPDX-License-Identifier: MIT
/* A replacement policy. docs/extending.md has the hooks of the other kinds. */
#include "part.h"

/* A slot's state is ours: here the time of its last use, above the domain that filled it. */
#define DOMAIN_BITS 24
#define DOMAIN(value) ((value) % (1u << DOMAIN_BITS))

struct policy {
	uint64_t share, uses;
};

/* Once for each cache. What it returns is `self` in the other hooks. */
void *part_start(const struct place *place)
{
	struct policy *policy = twin_memory(place, sizeof(*policy));

	policy->share = twin_number(place, "share");
	return policy;
}

void part_hit(void *self, const struct requester *by, struct slot *set, unsigned way)
{
	struct policy *policy = self;

	set[way].state = ++policy->uses << DOMAIN_BITS | DOMAIN(set[way].state);
}

void part_fill(void *self, const struct requester *by, struct slot *set, unsigned way)
{
	set[way].state = DOMAIN(by->domain);
	part_hit(self, by, set, way);
}

/* Returns one of the ways whose bit is in `ways`. */
unsigned part_victim(void *self, const struct requester *by, struct slot *set, uint64_t ways)
{
	const struct policy *policy = self;
	unsigned oldest = MAX_WAYS, oldest_own = MAX_WAYS, own = 0;

	for (; ways; ways &= ways - 1) {
		unsigned way = __builtin_ctzll(ways);

		if (set[way].line == NO_LINE)
			return way;
		if (oldest == MAX_WAYS || set[way].state < set[oldest].state)
			oldest = way;
		if (DOMAIN(set[way].state) != DOMAIN(by->domain))
			continue;
		if (!own++ || set[way].state < set[oldest_own].state)
			oldest_own = way;
	}
	return own >= policy->share ? oldest_own : oldest;
}
