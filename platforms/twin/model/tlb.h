/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One CPU's TLBs for data. The first level is fully associative and replaces its oldest entry. The
 * second is a cache like any other, with parts for its index and policy. Both hold pages of 4 KiB
 * and 2 MiB. Addresses are virtual. A stale entry can cost time, but never gives a wrong frame.
 */
#pragma once
#include "board.h"
#include "cache.h"

#define HUGE_BITS 21
#define TLB_MAX_FIRST 256
#define TLB_NEAR 2048
#define TLB_REGIONS 1024
#define TLB_DIRECTORIES 32

struct page_tables {
	uint64_t roots[2]; /* for the lower and the upper half; 0 until known */
	uint64_t nested;   /* in a virtual machine, the root that its own addresses go through */
	unsigned levels;
	bool arm;
};

struct tlb {
	/* The first level's pages again, where they can be found without a search. */
	uint64_t near[TLB_NEAR];
	struct first {
		uint64_t page;
		bool global;
	} first[TLB_MAX_FIRST];
	unsigned first_count, oldest;
	struct cache second;		/* a slot is `dirty` if its page is global */
	uint32_t *filled, filled_count; /* its slots with other pages, so that a flush is quick */
	struct page_tables tables;
	/* What the upper tables say of 2 MiB. This only spares the emulator's reading them again.
	 */
	struct region {
		uint64_t tag, entry, table; /* its entry, and what that points to */
		bool huge, global;
		bool split; /* a virtual machine's huge page, on small pages of the host */
		uint64_t frame;
	} regions[TLB_REGIONS];
	uint64_t directories[TLB_DIRECTORIES]; /* the tags of those that the CPU has cached */
	uint64_t era;			       /* is in each tag */
};

/* What a translation took, for the model to put a price on. */
struct walk {
	bool walked; /* the second level missed too */
	unsigned count;
	uint64_t entries[5]; /* the physical addresses that it read, in order */
};

bool tlb_init(struct tlb *tlb, const struct config *config);
void tlb_release(struct tlb *tlb);

/* For an address that is mapped, and not tlb_is_near(). */
struct walk tlb_fill(struct tlb *tlb, const struct board *board, const struct requester *by,
		     uint64_t address);
/* Arm tags its entries with their process, and x86-64 without PCID drops all that are not global.
 */
void tlb_switch(struct tlb *tlb, const struct page_tables *tables);
/* Into or out of a virtual machine. The second level tags its entries, and keeps them. */
void tlb_change_world(struct tlb *tlb, const struct page_tables *tables, bool flush);
void tlb_flush(struct tlb *tlb, bool global_too);
void tlb_flush_page(struct tlb *tlb, uint64_t address);

/* The number of a page, unlike that of any page of the other size, and never 0. */
static inline uint64_t tlb_page(uint64_t address, bool huge)
{
	return huge ? ~(address >> HUGE_BITS) : (address >> PAGE_BITS) + 1;
}

static inline bool tlb_is_near(const struct tlb *tlb, uint64_t address)
{
	uint64_t small = tlb_page(address, false), huge = tlb_page(address, true);

	return tlb->near[small % TLB_NEAR] == small || tlb->near[huge % TLB_NEAR] == huge;
}
