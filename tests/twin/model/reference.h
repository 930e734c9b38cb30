/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The caches and Intel's four prefetchers once more, as plainly as they can be written: every
 * table is a list, newest first, and every lookup a search. There is no noise.
 */
#pragma once
#include <stdlib.h>
#include <string.h>

#include "model/model.h"

#define MOST 512

struct item {
	uint64_t key;
	bool dirty;
	int64_t last, step, run, ahead; /* for the prefetchers */
};

struct list {
	struct item items[MOST];
	unsigned count;
};

struct stride_config {
	uint64_t entries, pc_bits, trigger, max_bytes;
};

struct stream_config {
	uint64_t entries, trigger, window, degree, distance;
};

static struct plain {
	struct config config;
	struct stride_config stride;
	struct stream_config stream;
	struct list llc;
	struct plain_core {
		struct list l1, l2, streams;
		struct item strides[64];
		bool recent[64];
		uint64_t previous;
		unsigned off;
	} cores[MAX_CPUS];
	uint64_t cycles; /* beyond a hit in L1, of the access under way */
} plain;

static struct item *find(struct list *list, uint64_t key)
{
	for (unsigned i = 0; i < list->count; i++)
		if (list->items[i].key == key)
			return &list->items[i];
	return NULL;
}

static struct item take(struct list *list, struct item *item)
{
	struct item taken = *item;

	memmove(item, item + 1, (list->items + --list->count - item) * sizeof(*item));
	return taken;
}

static struct item *put(struct list *list, struct item item)
{
	memmove(list->items + 1, list->items, list->count++ * sizeof(item));
	list->items[0] = item;
	return list->items;
}

static struct item *use(struct list *list, uint64_t key)
{
	struct item *item = find(list, key);

	return item ? put(list, take(list, item)) : NULL;
}

/* What has to go before @key can come, if its set is full. */
static struct item *victim(struct list *list, uint64_t key, uint64_t sets, uint64_t ways)
{
	for (unsigned i = 0; i < list->count; i++)
		if (list->items[i].key % sets == key % sets && !--ways)
			return &list->items[i];
	return NULL;
}

/* Cleans or drops the copies of every core but @spared. True if it did either. */
static bool snoop(uint64_t line, const struct plain_core *spared, bool drop)
{
	bool any = false;

	for (unsigned i = 0; i < 2 * MAX_CPUS; i++) {
		struct plain_core *core = &plain.cores[i / 2];
		struct list *list = i % 2 ? &core->l1 : &core->l2;
		struct item *copy = core == spared ? NULL : find(list, line);

		if (!copy)
			continue;
		any |= copy->dirty || drop;
		find(&plain.llc, line)->dirty |= copy->dirty;
		copy->dirty = false;
		if (drop)
			take(list, copy);
	}
	return any;
}

static void evict(uint64_t line)
{
	snoop(line, NULL, true);
	plain.cycles +=
		take(&plain.llc, find(&plain.llc, line)).dirty * plain.config.memory.writeback;
}

static struct item *fill(struct plain_core *core, struct list *list,
			 const struct cache_config *cache, uint64_t line)
{
	struct item *old = victim(list, line, config_sets(cache), cache->ways);

	if (old && list == &plain.llc) {
		evict(old->key);
	} else if (old) {
		struct item gone = take(list, old);

		(find(&core->l2, gone.key) ?: find(&plain.llc, gone.key))->dirty |= gone.dirty;
		plain.cycles += gone.dirty * plain.config.memory.writeback;
	}
	return put(list, (struct item){ .key = line });
}

static enum level into_l2(struct plain_core *core, uint64_t line, bool *snooped)
{
	enum level found = LEVEL_LLC;

	if (use(&core->l2, line))
		return LEVEL_L2;
	if (use(&plain.llc, line)) {
		*snooped = snoop(line, core, false);
	} else {
		fill(core, &plain.llc, &plain.config.llc, line);
		found = LEVEL_MEMORY;
	}
	fill(core, &core->l2, &plain.config.l2, line);
	return found;
}

static void prefetch_into_l2(struct plain_core *core, uint64_t line)
{
	bool snooped;

	if (!find(&core->l2, line))
		into_l2(core, line, &snooped);
}

static void follow_stream(struct plain_core *core, int64_t line)
{
	const struct stream_config *config = &plain.stream;
	struct item *page = use(&core->streams, line / PAGE_LINES);

	if (!page) {
		core->streams.count -= core->streams.count == config->entries;
		put(&core->streams, (struct item){ line / PAGE_LINES, .last = line, .run = 1 });
		return;
	}

	int64_t moved = llabs(line - page->last), way = line > page->last ? 1 : -1;

	if (!moved)
		return;
	page->run = moved > (int64_t)config->window ? 1 : way == page->step ? page->run + 1 : 2;
	page->ahead = page->run > 2 && page->ahead > moved ? page->ahead - moved : 0;
	page->step = way;
	page->last = line;
	for (uint64_t i = 0; i < config->degree && page->run >= (int64_t)config->trigger; i++)
		if (page->ahead < (int64_t)config->distance &&
		    same_page(line + way * (page->ahead + 1), line))
			prefetch_into_l2(core, line + way * ++page->ahead);
}

/* Returns the latency. */
static uint64_t into_l1(struct plain_core *core, uint64_t line, bool write)
{
	const struct config *config = &plain.config;
	const uint64_t latencies[] = { config->l1d.latency, config->l2.latency, config->llc.latency,
				       config->memory.latency };
	struct item *own = use(&core->l1, line);
	enum level found = LEVEL_L1;
	bool snooped = false;

	plain.cycles = 0;
	if (!own) {
		found = into_l2(core, line, &snooped);
		own = fill(core, &core->l1, &config->l1d, line);
	}
	if (write && !own->dirty)
		snooped |= snoop(line, core, true);
	own->dirty |= write;

	uint64_t cycles = latencies[found] + plain.cycles + snooped * config->memory.snoop;

	if (found > LEVEL_L1 && !(core->off & PREFETCH_STREAM))
		follow_stream(core, (int64_t)line);
	if (found > LEVEL_L2 && !(core->off & PREFETCH_ADJACENT))
		prefetch_into_l2(core, line ^ 1);
	return cycles;
}

/* Returns the address to prefetch, or else @address. */
static int64_t follow_stride(struct plain_core *core, uint64_t pc, int64_t address)
{
	const struct stride_config *config = &plain.stride;
	uint64_t tag = pc % (1u << config->pc_bits);
	unsigned at = 0;

	while (at < config->entries && !(core->strides[at].run && core->strides[at].key == tag))
		at++;
	if (at == config->entries) {
		at = (bool *)memchr(core->recent, false, config->entries) - core->recent;
		core->strides[at] = (struct item){ tag, .last = address, .run = 1 };
	}
	core->recent[at] = true;
	if (!memchr(core->recent, false, config->entries)) {
		memset(core->recent, false, sizeof(core->recent));
		core->recent[at] = config->entries > 1;
	}

	struct item *entry = &core->strides[at];
	int64_t step = address - entry->last;

	if (!step)
		return address;
	entry->run = step == entry->step ? entry->run + 1 : 2;
	entry->step = step;
	entry->last = address;
	if (entry->run < (int64_t)config->trigger || llabs(step) > (int64_t)config->max_bytes)
		return address;
	return (uint64_t)(address + step) / PAGE_BYTES == (uint64_t)address / PAGE_BYTES
		       ? address + step
		       : address;
}

static uint64_t plain_load(struct plain_core *core, uint64_t pc, uint64_t address)
{
	uint64_t line = address / LINE_BYTES, wanted[2] = { line, line };

	if (!(core->off & PREFETCH_NEXT_LINE)) {
		wanted[0] += address > core->previous && line <= core->previous / LINE_BYTES + 1 &&
			     same_page(line, line + 1);
		core->previous = address;
	}
	if (!(core->off & PREFETCH_STRIDE))
		wanted[1] = follow_stride(core, pc, (int64_t)address) / LINE_BYTES;

	bool absent[2] = { !find(&core->l1, wanted[0]), !find(&core->l1, wanted[1]) };
	uint64_t cycles = into_l1(core, line, false);

	for (int i = 0; i < 2; i++)
		if (absent[i] && wanted[i] != line)
			into_l1(core, wanted[i], false);
	return cycles;
}

static uint64_t plain_flush(uint64_t line)
{
	plain.cycles = plain.config.flush.latency;
	if (find(&plain.llc, line)) {
		plain.cycles += plain.config.flush.cached;
		evict(line);
	}
	return plain.cycles;
}

static enum level plain_level(struct plain_core *core, uint64_t line)
{
	if (find(&core->l1, line))
		return LEVEL_L1;
	if (find(&core->l2, line))
		return LEVEL_L2;
	return find(&plain.llc, line) ? LEVEL_LLC : LEVEL_MEMORY;
}
