// SPDX-License-Identifier: MIT
/*
 * Only a 64-bit hash of the block's address and value is kept. So no repeat is missed, and a run
 * with 10^8 values reports a false one with a chance of 1 in 3,700.
 */
#include "values.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "process.h"

/* A table exists twice while it grows. With several, that costs little. */
#define TABLE_BITS 4
#define FIRST_SLOTS 512

static struct table {
	uint64_t *slots; /* 0 is free */
	uint64_t size, used;
} tables[1 << TABLE_BITS];

/* By block, the hash of its newest value. Only the pages that are touched take memory. */
static uint64_t *newest;

static uint64_t *zeros(size_t count)
{
	uint64_t *words = mmap(NULL, count * sizeof(*words), PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (words == MAP_FAILED)
		errx(EXIT_FAILURE, "out of memory for the blocks' values; trace a shorter run");
	return words;
}

/* SplitMix64's last step. */
static uint64_t mix(uint64_t word)
{
	word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
	word = (word ^ word >> 27) * 0x94d049bb133111eb;
	return word ^ word >> 31;
}

static uint64_t hash_of(uint64_t block, const uint8_t *bytes)
{
	uint64_t words[2], hash;

	memcpy(words, bytes, sizeof(words));
	hash = mix(mix(mix(block) ^ words[0]) ^ words[1]);
	return hash ? hash : 1;
}

/* The slot that has the hash, or the free one where it belongs. */
static uint64_t *find(const struct table *table, uint64_t hash)
{
	uint64_t at = (uint32_t)hash * table->size >> 32;

	while (table->slots[at] && table->slots[at] != hash)
		if (++at == table->size)
			at = 0;
	return &table->slots[at];
}

static void grow(struct table *table)
{
	struct table old = *table;

	table->size = old.size ? old.size + old.size / 2 : FIRST_SLOTS;
	table->slots = zeros(table->size);
	/* Look-ups land at random, so with small pages nearly each would miss the TLB. */
	madvise(table->slots, table->size * sizeof(*table->slots), MADV_HUGEPAGE);
	for (uint64_t at = 0; at < old.size; at++)
		if (old.slots[at])
			*find(table, old.slots[at]) = old.slots[at];
	if (old.slots)
		munmap(old.slots, old.size * sizeof(*old.slots));
}

static bool remember(uint64_t hash)
{
	struct table *table = &tables[hash >> (64 - TABLE_BITS)];
	uint64_t *slot;

	if (table->used >= table->size - table->size / 8)
		grow(table);
	slot = find(table, hash);
	if (*slot)
		return true;
	*slot = hash;
	table->used++;
	return false;
}

bool values_repeat(const struct store *store)
{
	uint64_t before = hash_of(store->block, store->before), *last;

	if (!newest)
		newest = zeros(PROCESS_BYTES / BLOCK_BYTES);
	/* A store beyond the memory crashes the program before it gets here. */
	last = &newest[store->block / BLOCK_BYTES];
	/* They differ at the block's first store, and after a system call has written to it. */
	if (*last != before)
		remember(before);
	*last = hash_of(store->block, store->after);
	return *last == before || remember(*last);
}
