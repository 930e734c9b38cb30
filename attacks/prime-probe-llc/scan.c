// SPDX-License-Identifier: MIT
/*
 * Section 5 of the CATalyst paper: record the activity of every candidate set, and count how often
 * the victim's pattern occurs in it. The victim waits for us, so many sets can share a time slot.
 */
#include "scan.h"

#include <stdio.h>

#include "chart.h"
#include "eviction.h"
#include "victim.h"

#define INDICES (INDEX_SPAN / PAGE_BYTES)
#define MAX_CANDIDATES (INDICES * MAX_SLICES)
#define ROWS_SHOWN 16
/* More than any victim's pattern is active for. */
#define BUSY_SLOTS (SCAN_SLOTS * 15 / 16)

struct candidates {
	unsigned int count, best;
	struct eviction_set sets[MAX_CANDIDATES];
	unsigned int matches[MAX_CANDIDATES];
	uint8_t lost[MAX_CANDIDATES][SCAN_SLOTS];
	bool active[MAX_CANDIDATES][SCAN_SLOTS];
};

static struct candidates scans[SCAN_LINES];

static uint32_t background(const uint8_t *lost)
{
	for (uint32_t lines = 0;; lines++) {
		unsigned int slots = 0;

		for (unsigned int slot = 0; slot < SCAN_SLOTS; slot++)
			slots += lost[slot] > lines;
		if (slots < BUSY_SLOTS)
			return lines;
	}
}

/* A set that is always active gets a background, so the next recording counts its lines. */
static void record(struct candidates *all, unsigned int first, const struct method *method,
		   struct service *service, void (*run_victim)(void))
{
	/* Stores to `all->lost` between probes would evict lines from sets still to be probed. */
	uint8_t latest[MAX_CANDIDATES];

	for (unsigned int slot = 0; slot < SCAN_SLOTS; slot++) {
		method->request(service, slot);
		for (unsigned int set = first; set < all->count; set++)
			prime_set(&all->sets[set]);
		run_victim();
		for (unsigned int set = first; set < all->count; set++)
			latest[set] = lines_lost(&all->sets[set]);
		for (unsigned int set = first; set < all->count; set++)
			all->lost[set][slot] = latest[set];
	}
	for (unsigned int set = first; set < all->count; set++) {
		uint32_t usual = all->sets[set].background ? background(all->lost[set]) : 0;

		for (unsigned int slot = 0; slot < SCAN_SLOTS; slot++)
			all->active[set][slot] = all->lost[set][slot] > usual;
		all->sets[set].background = flush_threshold ? background(all->lost[set]) : 0;
	}
}

static void scan_offset(struct candidates *all, uint32_t offset, bool counting,
			const struct method *method, struct service *service,
			void (*run_victim)(void))
{
	all->count = all->best = 0;
	/* In halves: where a slice has 1,024 sets, they are the same sets and would evict each
	 * other. */
	for (size_t half = 0; half < INDEX_SPAN; half += INDEX_SPAN / 2) {
		unsigned int first = all->count;

		for (size_t page = half; page < half + INDEX_SPAN / 2; page += PAGE_BYTES)
			all->count += eviction_sets_at(page + offset, &all->sets[all->count]);
		record(all, first, method, service, run_victim);
		if (counting)
			record(all, first, method, service, run_victim);
	}
	for (unsigned int set = 0; set < all->count; set++) {
		all->matches[set] = method->matches(all->active[set]);
		if (all->matches[set] > all->matches[all->best])
			all->best = set;
	}
}

static void describe(const struct candidates *all, const struct method *method)
{
	unsigned int first = all->best / ROWS_SHOWN * ROWS_SHOWN, rows = all->count - first;
	char caption[256];
	struct chart chart = {
		.name = "activity",
		.caption =
			"The best candidate and its neighbours during the scan. A mark says that "
			"the set lost a line in that time slot.",
		.x = "time slot",
		.y = "candidate set",
		.marked = all->best,
	};

	printf("# candidates=%u\n# ways=%u\n", all->count, all->sets[all->best].ways);
	printf("# matches=%u\n", all->matches[all->best]);
	print_raster(&chart, (const bool *)&all->active[first], first,
		     rows < ROWS_SHOWN ? rows : ROWS_SHOWN, SCAN_SLOTS);
	snprintf(caption, sizeof(caption),
		 "How often each candidate shows %s, in %d time slots. %u matches identify the "
		 "victim's set.",
		 method->pattern, SCAN_SLOTS, method->enough_matches);
	chart = (struct chart){ "matches", caption, "candidate set", "matches", all->best };
	print_bars(&chart, all->matches, all->count);
}

static unsigned int record_alone(struct eviction_set *set, const struct method *method,
				 struct service *service, void (*run_victim)(void))
{
	struct candidates *one = scans;

	one->sets[0] = *set;
	one->count = 1;
	record(one, 0, method, service, run_victim);
	*set = one->sets[0];
	return method->matches(one->active[0]);
}

static struct watch scan_lines(const struct method *method, struct service *service,
			       unsigned int which, void (*run_victim)(void))
{
	struct candidates *best = scans;
	struct watch watch;
	bool found = false;

	for (unsigned int attempt = 0; attempt < SCAN_LINES && !found; attempt++) {
		struct candidates *all = &scans[attempt];
		size_t offset =
			service->offsets[which] + (method->first_line + attempt) * LINE_BYTES;

		scan_offset(all, offset % PAGE_BYTES, attempt > 0, method, service, run_victim);
		if (!all->count)
			return (struct watch){ .set = eviction_guess(), .guessed = true };
		if (all->matches[all->best] > best->matches[best->best])
			best = all;
		found = best->matches[best->best] >= method->enough_matches;
	}
	if (!which)
		describe(best, method);
	watch = (struct watch){ .set = best->sets[best->best],
				.line = method->first_line + (best - scans),
				.found = found };
	/* The scan's own data may have been part of it. */
	if (watch.set.background)
		record_alone(&watch.set, method, service, run_victim);
	return watch;
}

unsigned int matches_in(struct eviction_set set, const struct method *method,
			struct service *service, void (*run_victim)(void))
{
	return record_alone(&set, method, service, run_victim);
}

/* If two lines share a page and the slice hash is linear, one eviction set moved along fits both.
 */
static struct watch try_same_page(struct watch watch, const struct method *method,
				  struct service *service, unsigned int which,
				  void (*run_victim)(void))
{
	watch.set.background = 0;
	watch.set.base -= (uintptr_t)watch.set.base % PAGE_BYTES;
	watch.set.base += (service->offsets[which] + watch.line * LINE_BYTES) % PAGE_BYTES;
	watch.found = matches_in(watch.set, method, service, run_victim) >= method->enough_matches;
	return watch;
}

void scan(const struct method *method, struct service *service, void (*run_victim)(void),
	  struct watch *watches)
{
	watches[0] = scan_lines(method, service, 0, run_victim);
	for (unsigned int which = 1; which < method->watches; which++) {
		watches[which] =
			try_same_page(watches[which - 1], method, service, which, run_victim);
		if (!watches[which].found && watches[0].found)
			watches[which] = scan_lines(method, service, which, run_victim);
	}
}
