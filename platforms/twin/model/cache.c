// SPDX-License-Identifier: GPL-2.0-only
#include "cache.h"

#include <stdlib.h>

#include "sparse.h"

bool cache_init(struct cache *cache, const struct cache_config *config, size_t lines)
{
	*cache = (struct cache){ .set_mask = config_sets(config) - 1,
				 .ways = config->ways,
				 .lines = lines };
	cache->slots = aligned_alloc(64, (cache_size(cache) * sizeof(struct slot) + 63) / 64 * 64);
	cache->directory = sparse_new(lines);
	if (!cache->slots || !cache->directory)
		return false;
	for (size_t i = 0; i < cache_size(cache); i++)
		cache->slots[i] = (struct slot){ .line = NO_LINE };
	return true;
}

void cache_split(struct cache *cache, uint64_t address_bits)
{
	cache->slice_hash[cache->slice_bits++] = address_bits >> LINE_BITS;
	cache->set_mask >>= 1;
}

void cache_release(struct cache *cache)
{
	free(cache->slots);
	sparse_free(cache->directory, cache->lines);
}

static void enter(struct cache *cache, uint32_t line, unsigned way)
{
	if (line != NO_LINE)
		__atomic_store_n(&cache->directory[line], way, __ATOMIC_RELAXED);
}

/* The way is packed under the time, so that the search is a minimum without branches. */
static unsigned oldest_way(const struct slot *set, uint32_t count, uint64_t ways)
{
	uint64_t oldest = UINT64_MAX;

	if (!(~ways << (64 - count))) {
#pragma GCC unroll 4
		for (uint32_t way = 0; way < count; way++) {
			uint64_t age = set[way].used * MAX_WAYS + way;

			oldest = age < oldest ? age : oldest;
		}
		return oldest % MAX_WAYS;
	}
	for (ways &= ALL_WAYS >> (64 - count); ways; ways &= ways - 1) {
		uint64_t age = set[__builtin_ctzll(ways)].used * MAX_WAYS + __builtin_ctzll(ways);

		oldest = age < oldest ? age : oldest;
	}
	return oldest % MAX_WAYS;
}

struct slot *cache_fill(struct cache *cache, uint32_t line, uint64_t ways, struct slot *evicted)
{
	struct slot *set = cache_set(cache, line);
	unsigned way = oldest_way(set, cache->ways, ways);

	*evicted = set[way];
	enter(cache, evicted->line, 0);
	set[way] = (struct slot){ .used = ++cache->uses, .line = line };
	enter(cache, line, way + 1);
	return &set[way];
}

void cache_drop(struct cache *cache, struct slot *slot)
{
	enter(cache, slot->line, 0);
	*slot = (struct slot){ .line = NO_LINE };
}
