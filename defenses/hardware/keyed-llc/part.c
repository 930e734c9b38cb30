// SPDX-License-Identifier: GPL-2.0-only
/*
 * A pointer walks through the sets, and moves the lines of each to their place under the next key
 * (Qureshi, 2018). A good hash stands in for the cipher, so attacks on the cipher are not modelled.
 */
#include "part.h"

struct keyed {
	struct noise keys;
	uint64_t key, next_key;
	uint64_t requests, requests_per_set;
	uint32_t sets, pointer, latency;
	uint8_t skew_of[MAX_WAYS];
};

void *part_start(const struct place *place)
{
	struct keyed *keyed = twin_memory(place, sizeof(*keyed));
	uint64_t skews = twin_number(place, "skews");

	keyed->keys.state = place->seed;
	keyed->key = noise_next(&keyed->keys);
	keyed->next_key = noise_next(&keyed->keys);
	keyed->requests_per_set = twin_number(place, "period") * place->ways;
	keyed->sets = place->sets;
	keyed->latency = twin_number(place, "latency");
	for (unsigned way = 0; way < place->ways; way++)
		keyed->skew_of[way] = way * skews / place->ways;
	return keyed;
}

static uint32_t under(const struct keyed *keyed, uint64_t key, uint32_t line, unsigned way)
{
	struct noise hash = { key ^ ((uint64_t)keyed->skew_of[way] << 32 | line) };

	return noise_next(&hash) & (keyed->sets - 1);
}

uint32_t part_set(void *self, const struct requester *by, uint32_t line, unsigned way)
{
	const struct keyed *keyed = self;
	uint32_t set = under(keyed, keyed->key, line, way);

	return set < keyed->pointer ? under(keyed, keyed->next_key, line, way) : set;
}

unsigned part_visit(void *self, const struct requester *by)
{
	struct keyed *keyed = self;

	if (++keyed->requests != keyed->requests_per_set)
		return keyed->latency;
	keyed->requests = 0;
	twin_reindex(by, keyed->pointer++);
	if (keyed->pointer == keyed->sets) {
		keyed->pointer = 0;
		keyed->key = keyed->next_key;
		keyed->next_key = noise_next(&keyed->keys);
	}
	return keyed->latency;
}
