// SPDX-License-Identifier: GPL-2.0-only
#include "tlb.h"

#include <stdlib.h>

#define INDEX_BITS 9
#define ENTRY_FRAME 0x0000fffffffff000ull
#define ENTRY_PRESENT (1ull << 0)
#define X86_HUGE (1ull << 7)
#define X86_GLOBAL (1ull << 8)
#define ARM_TABLE (1ull << 1)
/* To the second level a page is a line: the low bits of its number, under a hash of the rest. */
#define KEPT_BITS 16
#define LINE_NUMBER_BITS 27

bool tlb_init(struct tlb *tlb, const struct config *config)
{
	struct cache_config second = config_tlb(config);

	tlb->first_count = config->tlb.first;
	tlb->era = 1;
	tlb->filled = calloc(config->tlb.entries, sizeof(*tlb->filled));
	return tlb->filled && cache_init(&tlb->second, &second, 1u << LINE_NUMBER_BITS);
}

void tlb_release(struct tlb *tlb)
{
	free(tlb->filled);
	cache_release(&tlb->second);
}

static bool is_upper(uint64_t address)
{
	return address >> 63;
}

static uint32_t line_for(const struct tlb *tlb, uint64_t address, bool huge)
{
	uint64_t page = tlb_page(address, huge);
	uint64_t owner =
		is_upper(address) || !tlb->tables.arm ? tlb->tables.nested : tlb->tables.roots[0];
	uint64_t rest = ((page >> KEPT_BITS) + (owner << 16)) * 0x9e3779b97f4a7c15;

	return rest >> (64 - LINE_NUMBER_BITS + KEPT_BITS) << KEPT_BITS | page % (1u << KEPT_BITS);
}

static uint64_t entry_in(uint64_t table, uint64_t address, unsigned shift)
{
	return (table & ENTRY_FRAME) + (address >> shift) % (1u << INDEX_BITS) * sizeof(uint64_t);
}

static bool is_global(const struct tlb *tlb, uint64_t address, uint64_t entry)
{
	return is_upper(address) && (tlb->tables.arm || entry & X86_GLOBAL);
}

/* Where an address of a virtual machine is in the host's memory, and the last entry on the way. */
struct located {
	uint64_t address, entry;
	bool huge;
};

static struct located locate(const struct tlb *tlb, const struct board *board, uint64_t address)
{
	struct located found = { .address = address, .huge = true };
	unsigned shift = PAGE_BITS + tlb->tables.levels * INDEX_BITS;
	uint64_t entry = tlb->tables.nested;

	if (!entry)
		return found;
	do {
		shift -= INDEX_BITS;
		found.entry = entry_in(entry, address, shift);
		if (!board->read(found.entry, &entry, sizeof(entry)) || !(entry & ENTRY_PRESENT))
			return (struct located){};
	} while (shift > PAGE_BITS && !(entry & X86_HUGE));
	found.address = (entry & ENTRY_FRAME & -(1ull << shift)) + address % (1ull << shift);
	found.huge = shift > PAGE_BITS;
	return found;
}

static bool read_entry(const struct tlb *tlb, const struct board *board, uint64_t at,
		       uint64_t *entry)
{
	return board->read(locate(tlb, board, at).address, entry, sizeof(*entry));
}

/* Where the tables cannot be read, the region has small pages and no table. */
static struct region read_region(const struct tlb *tlb, const struct board *board, uint64_t address)
{
	const struct page_tables *tables = &tlb->tables;
	uint64_t entry = tables->roots[is_upper(address)];
	struct region region = {};

	for (unsigned level = tables->levels; level > 1 && !region.huge; level--) {
		region.entry = entry_in(entry, address, PAGE_BITS + (level - 1) * INDEX_BITS);
		if (!read_entry(tlb, board, region.entry, &entry) || !(entry & ENTRY_PRESENT))
			return (struct region){};
		region.huge = tables->arm ? !(entry & ARM_TABLE) : entry & X86_HUGE;
	}
	region.table = region.huge ? 0 : entry & ENTRY_FRAME;
	region.global = region.huge && is_global(tlb, address, entry);
	region.frame = entry & ENTRY_FRAME & -(1ull << HUGE_BITS);
	region.split = region.huge && !locate(tlb, board, region.frame).huge;
	region.huge &= !region.split;
	return region;
}

static const struct region *region_of(struct tlb *tlb, const struct board *board, uint64_t address)
{
	struct region *region = &tlb->regions[(address >> HUGE_BITS) % TLB_REGIONS];
	uint64_t tag = (address >> HUGE_BITS << HUGE_BITS) + tlb->era % (1u << HUGE_BITS);

	if (region->tag != tag) {
		*region = read_region(tlb, board, address);
		region->tag = tag;
	}
	return region;
}

static void drop_first(struct tlb *tlb, struct first *entry)
{
	if (tlb->near[entry->page % TLB_NEAR] == entry->page)
		tlb->near[entry->page % TLB_NEAR] = 0;
	*entry = (struct first){};
}

static void fill_first(struct tlb *tlb, uint64_t page, bool global)
{
	drop_first(tlb, &tlb->first[tlb->oldest]);
	tlb->first[tlb->oldest] = (struct first){ page, global };
	tlb->near[page % TLB_NEAR] = page;
	tlb->oldest = tlb->oldest + 1 < tlb->first_count ? tlb->oldest + 1 : 0;
}

/* In a virtual machine, each address on the way takes the last of its nested entries too. */
static void visit(const struct tlb *tlb, const struct board *board, struct walk *walk, uint64_t at,
		  bool is_entry)
{
	struct located found = locate(tlb, board, at);

	if (found.entry)
		walk->entries[walk->count++] = found.entry;
	if (is_entry)
		walk->entries[walk->count++] = found.address;
}

/* The tables above the last two are taken to be cached always. */
static struct walk walk_to(struct tlb *tlb, const struct board *board, const struct region *region,
			   uint64_t address, uint64_t *leaf)
{
	uint64_t *directory = &tlb->directories[(address >> HUGE_BITS) % TLB_DIRECTORIES];
	uint64_t frame = region->frame + address % (1u << HUGE_BITS);
	struct walk walk = { .walked = true };

	if (region->huge || region->split || (region->table && *directory != region->tag))
		visit(tlb, board, &walk, region->entry, true);
	if (region->table) {
		uint64_t at = entry_in(region->table, address, PAGE_BITS);

		*directory = region->tag;
		visit(tlb, board, &walk, at, true);
		if (is_upper(address) || tlb->tables.nested)
			read_entry(tlb, board, at, leaf);
		frame = *leaf & ENTRY_FRAME;
	}
	if (tlb->tables.nested && walk.count)
		visit(tlb, board, &walk, frame, false);
	return walk;
}

struct walk tlb_fill(struct tlb *tlb, const struct board *board, const struct requester *by,
		     uint64_t address)
{
	const struct region *region = region_of(tlb, board, address);
	uint32_t line = line_for(tlb, address, region->huge);
	struct slot *slot = cache_use(&tlb->second, TLB, by, line), evicted;
	struct walk walk = {};

	if (!slot) {
		uint64_t entry = 0;

		walk = walk_to(tlb, board, region, address, &entry);
		slot = cache_fill(&tlb->second, TLB, by, line, ALL_WAYS, &evicted);
		slot->dirty = region->table ? is_global(tlb, address, entry) : region->global;
		if (!slot->dirty && tlb->filled_count < cache_size(&tlb->second))
			tlb->filled[tlb->filled_count++] = slot - tlb->second.slots;
	}
	fill_first(tlb, tlb_page(address, region->huge), slot->dirty);
	return walk;
}

static void flush_first(struct tlb *tlb, bool global_too)
{
	for (struct first *entry = tlb->first; entry < tlb->first + tlb->first_count; entry++)
		if (entry->page && (global_too || !entry->global))
			drop_first(tlb, entry);
	tlb->era++;
}

void tlb_flush(struct tlb *tlb, bool global_too)
{
	size_t all = cache_size(&tlb->second);
	bool listed = !global_too && tlb->filled_count < all;

	flush_first(tlb, global_too);
	for (size_t i = 0; i < (listed ? tlb->filled_count : all); i++) {
		struct slot *slot = &tlb->second.slots[listed ? tlb->filled[i] : i];

		if (slot->line != NO_LINE && (global_too || !slot->dirty))
			cache_drop(&tlb->second, TLB, slot);
	}
	tlb->filled_count = 0;
}

void tlb_switch(struct tlb *tlb, const struct page_tables *tables)
{
	tlb->tables = *tables;
	if (tables->arm)
		flush_first(tlb, false);
	else
		tlb_flush(tlb, false);
}

void tlb_change_world(struct tlb *tlb, const struct page_tables *tables, bool flush)
{
	tlb->tables = *tables;
	if (flush)
		tlb_flush(tlb, true);
	else
		flush_first(tlb, true);
}

void tlb_flush_page(struct tlb *tlb, uint64_t address)
{
	for (unsigned huge = 0; huge < 2; huge++) {
		struct slot *slot = cache_find(&tlb->second, TLB, line_for(tlb, address, huge));
		uint64_t page = tlb_page(address, huge);

		if (slot)
			cache_drop(&tlb->second, TLB, slot);
		if (tlb->near[page % TLB_NEAR] == page)
			tlb->near[page % TLB_NEAR] = 0;
	}
	tlb->era++;
}
