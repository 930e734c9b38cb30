/* SPDX-License-Identifier: GPL-2.0-only */
/* The keys of a fully associative table with LRU replacement. No operation searches. */
#pragma once
#include "services.h"

#define LRU_MAX_ENTRIES 64

/* Entries are numbered from 1, and form a ring with entry 0, whose `older` is the newest. */
struct lru {
	uint8_t *entry_of; /* by key; 0 for none */
	uint8_t older[LRU_MAX_ENTRIES + 1], newer[LRU_MAX_ENTRIES + 1];
	uint32_t keys[LRU_MAX_ENTRIES + 1];
};

static inline void lru_init(struct lru *lru, const struct place *place, unsigned entries,
			    size_t key_count)
{
	lru->entry_of = twin_memory(place, key_count + 1);
	for (unsigned i = 0; i <= entries; i++) {
		lru->older[i] = (i + 1) % (entries + 1);
		lru->newer[lru->older[i]] = i;
		lru->keys[i] = key_count;
	}
}

static inline unsigned lru_renew(struct lru *lru, unsigned entry)
{
	unsigned older = lru->older[entry], newer = lru->newer[entry];

	lru->older[newer] = older;
	lru->newer[older] = newer;

	unsigned newest = lru->older[0];

	lru->older[entry] = newest;
	lru->newer[entry] = 0;
	lru->newer[newest] = lru->older[0] = entry;
	return entry;
}

/* The key's entry, which becomes the newest, or 0. */
static inline unsigned lru_use(struct lru *lru, uint32_t key)
{
	unsigned entry = lru->entry_of[key];

	return entry && entry != lru->older[0] ? lru_renew(lru, entry) : entry;
}

/* Gives the oldest entry to @key, which has none. */
static inline unsigned lru_replace(struct lru *lru, uint32_t key)
{
	unsigned entry = lru->newer[0];

	lru->entry_of[lru->keys[entry]] = 0;
	lru->entry_of[key] = entry;
	lru->keys[entry] = key;
	return lru_renew(lru, entry);
}
