// SPDX-License-Identifier: GPL-2.0-only
/*
 * Spatial memory streaming. The first load in a region, the trigger, opens a generation, which
 * records the lines that any load then touches there. From its second line on, the record is the
 * pattern of the trigger's instruction, known by its low address bits alone. The next trigger by
 * such an instruction fetches the lines at the same distances, as far as they are in its region.
 */
#include "part.h"
#include "lru.h"

/* Bit n of @lines is line n of the region. */
struct sms_entry {
	uint64_t lines;
	uint32_t tag, trigger;
};

struct sms_table {
	struct lru lru;
	struct sms_entry entries[LRU_MAX_ENTRIES + 1];
};

struct sms {
	uint32_t tag_mask, region_lines, region_bits;
	struct sms_table generations; /* by region */
	struct sms_table patterns;    /* by tag */
};

void *part_start(const struct place *place)
{
	struct sms *sms = twin_memory(place, sizeof(*sms));

	if (PAGE_BYTES % twin_number(place, "region_bytes"))
		twin_refuse(place, "needs a region_bytes that divides a page");
	sms->tag_mask = (1u << twin_number(place, "pc_bits")) - 1;
	sms->region_lines = twin_number(place, "region_bytes") / LINE_BYTES;
	sms->region_bits = __builtin_ctz(sms->region_lines);
	lru_init(&sms->generations.lru, place, twin_number(place, "generations"),
		 place->lines >> sms->region_bits);
	lru_init(&sms->patterns.lru, place, twin_number(place, "entries"), sms->tag_mask + 1);
	return sms;
}

unsigned part_switch(void)
{
	return PREFETCH_SMS;
}

static struct sms_entry *find(struct sms_table *table, uint32_t key)
{
	unsigned entry = lru_use(&table->lru, key);

	return entry ? &table->entries[entry] : NULL;
}

static struct sms_entry *replace_oldest(struct sms_table *table, uint32_t key)
{
	return &table->entries[lru_replace(&table->lru, key)];
}

static bool all_cached(const struct requester *by, uint32_t first, uint64_t lines)
{
	for (; lines; lines &= lines - 1)
		if (!twin_cached(by, first + __builtin_ctzll(lines)))
			return false;
	return true;
}

static uint64_t predict(struct sms *sms, const struct sms_entry *opened)
{
	const struct sms_entry *pattern = find(&sms->patterns, opened->tag);

	if (!pattern)
		return 0;

	uint64_t lines = opened->trigger >= pattern->trigger
				 ? pattern->lines << (opened->trigger - pattern->trigger)
				 : pattern->lines >> (pattern->trigger - opened->trigger);

	return lines & ~opened->lines & UINT64_MAX >> (64 - sms->region_lines);
}

void part_load(void *self, const struct requester *by, uint64_t pc, uint64_t address)
{
	struct sms *sms = self;
	uint32_t line = address >> LINE_BITS;
	uint32_t offset = line & (sms->region_lines - 1), first = line - offset;
	uint64_t bit = 1ull << offset;
	struct sms_entry *generation = find(&sms->generations, first >> sms->region_bits);

	if (generation && generation->lines & bit && twin_cached(by, line))
		return;
	/* A generation ends when one of its lines leaves L1, which matters only now. */
	if (generation && all_cached(by, first, generation->lines)) {
		uint32_t tag = generation->tag;

		generation->lines |= bit;
		*(find(&sms->patterns, tag) ?: replace_oldest(&sms->patterns, tag)) = *generation;
		return;
	}
	if (!generation)
		generation = replace_oldest(&sms->generations, first >> sms->region_bits);
	*generation =
		(struct sms_entry){ .lines = bit, .tag = pc & sms->tag_mask, .trigger = offset };
	for (uint64_t left = predict(sms, generation); left; left &= left - 1)
		twin_prefetch(by, first + __builtin_ctzll(left));
}
