// SPDX-License-Identifier: GPL-2.0-only
/*
 * The IP-stride prefetcher. It knows a load by the low bits of its address alone, so loads of
 * different programs share entries. It never fetches across a page.
 */
#include "part.h"

#define STRIDE_MAX_ENTRIES 64

/* What is known of the loads with one tag. */
struct stride_record {
	uint64_t entry; /* its bit of `recent`, or 0 if the table has forgotten it */
	uint64_t address;
	int64_t stride;
	uint32_t run;  /* equally spaced loads so far, up to the trigger */
	int32_t ahead; /* the stride once it has triggered, if it is short enough; or 0 */
};

struct stride {
	uint64_t trigger, max_bytes;
	uint64_t recent, all; /* bit-PLRU: a bit for each entry */
	uint32_t tag_mask;
	uint16_t tags[STRIDE_MAX_ENTRIES];
	struct stride_record records[(1 << MAX_PC_BITS) + 1]; /* the last is for empty entries */
};

void *part_start(const struct place *place)
{
	struct stride *stride = twin_memory(place, sizeof(*stride));

	stride->trigger = twin_number(place, "trigger");
	stride->max_bytes = twin_number(place, "max_bytes");
	stride->all = UINT64_MAX >> (64 - twin_number(place, "entries"));
	stride->tag_mask = (1u << twin_number(place, "pc_bits")) - 1;
	for (unsigned i = 0; i < STRIDE_MAX_ENTRIES; i++)
		stride->tags[i] = 1 << MAX_PC_BITS;
	return stride;
}

unsigned part_switch(void)
{
	return PREFETCH_STRIDE;
}

static void mark_recent(struct stride *stride, uint64_t entry)
{
	uint64_t recent = stride->recent | entry;

	stride->recent = recent == stride->all ? entry : recent;
}

static void allocate(struct stride *stride, uint32_t tag, uint64_t address)
{
	/* In a table of one, the only entry is always recent. */
	unsigned index = __builtin_ctzll(~(stride->all == 1 ? 0 : stride->recent));

	stride->records[stride->tags[index]].entry = 0;
	stride->tags[index] = tag;
	stride->records[tag] = (struct stride_record){ .entry = 1ull << index, .address = address };
	mark_recent(stride, 1ull << index);
}

/* Learns from a load. Returns the line to fetch, or for none the load's own. */
static uint32_t observe(struct stride *stride, uint64_t pc, uint64_t address)
{
	struct stride_record *record = &stride->records[pc & stride->tag_mask];
	uint64_t step = address - record->address;

	if (!record->entry) {
		allocate(stride, pc & stride->tag_mask, address);
		return address >> LINE_BITS;
	}
	mark_recent(stride, record->entry);
	if (!step)
		return address >> LINE_BITS;
	record->address = address;
	if (step != (uint64_t)(int64_t)record->ahead) {
		uint64_t most = stride->max_bytes;

		record->run = step == (uint64_t)record->stride ? record->run + 1 : 2;
		record->stride = (int64_t)step;
		record->ahead = 0;
		if (record->run < stride->trigger || step + most > 2 * most)
			return address >> LINE_BITS;
		record->ahead = (int32_t)step;
	}
	return (((address + step) ^ address) < PAGE_BYTES ? address + step : address) >> LINE_BITS;
}

void part_load(void *self, const struct requester *by, uint64_t pc, uint64_t address)
{
	uint32_t line = observe(self, pc, address);

	if (!twin_cached(by, line) && line != address >> LINE_BITS)
		twin_prefetch(by, line);
}
