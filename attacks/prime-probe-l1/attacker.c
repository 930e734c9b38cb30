// SPDX-License-Identifier: MIT
/*
 * Prime+Probe on the L1 data cache (Osvik, Shamir and Tromer, 2006). Fill every set with our own
 * lines, let the victim run, and time each set again: those that the victim used are slower.
 * It needs no flush instruction and never touches the victim's memory.
 */
#include <err.h>

#include "arch.h"
#include "attack.h"
#include "colours.h"
#include "cpu.h"
#include "shuffle.h"
#include "status.h"
#include "victim.h"

#define SETS 64
#define MAX_PAGES 32
#define TRIALS_PER_START 4

struct line {
	_Alignas(LINE_BYTES) volatile struct line *next;
	volatile struct line *previous;
	uint32_t set;
};

/* A channel is all the sets of one page offset, one of each colour. */
static _Alignas(PAGE_BYTES) struct line own_pages[MAX_PAGES][SETS];
static _Alignas(PAGE_BYTES) volatile char rivals[2 * MAX_PAGES][SETS][LINE_BYTES];
static volatile struct line *first;
static unsigned int ways; /* of all colours together */

/* One ring through all eviction sets, in an order that no prefetcher can extrapolate. */
static void prepare(const struct target *target)
{
	struct geometry l1d = l1d_geometry(target->cpu);
	uint32_t set_order[SETS], way_order[MAX_PAGES];
	void *pages[MAX_PAGES];
	uint64_t state = ~target->seed;
	struct line anchor = { 0 };
	volatile struct line *last = &anchor;

	ways = l1d.sets / SETS * l1d.ways;
	if (l1d.sets % SETS || l1d.line_bytes != LINE_BYTES || ways > MAX_PAGES)
		errx(EXIT_UNSUPPORTED,
		     "needs an L1D of at most 128 KiB, with 64-byte lines in a multiple of 64 "
		     "sets; "
		     "this one has %u sets of %u-byte lines in %u ways",
		     l1d.sets, l1d.line_bytes, l1d.ways);
	for (unsigned int way = 0; way < ways; way++)
		pages[way] = own_pages[way];
	balance_colours(l1d, pages);
	shuffle(set_order, SETS, &state);
	for (unsigned int i = 0; i < SETS; i++) {
		shuffle(way_order, ways, &state);
		for (unsigned int j = 0; j < ways; j++) {
			struct line *line = (struct line *)pages[way_order[j]] + set_order[i];

			*line = (struct line){ .previous = last, .set = set_order[i] };
			last->next = line;
			last = line;
		}
	}
	first = last->next = anchor.next;
	first->previous = last;
}

/* Twice round: under pseudo-LRU one pass can evict our own lines and leave foreign ones. */
static void prime(void)
{
	volatile struct line *line = first;

	for (unsigned int left = 2 * SETS * ways; left; left--)
		line = line->next;
}

/*
 * A miss in one set can make a prefetcher refill others before their turn. In a fixed order that
 * would hide the same set in every trial, so the start of the ring moves on from set to set.
 */
static void reset(void)
{
	static unsigned int trials;

	if (trials++ % TRIALS_PER_START == 0)
		for (unsigned int left = ways; left; left--)
			first = first->next;
	prime();
}

/*
 * Times the set that `*cursor` ends, and moves on to the one before it. Each load waits for the
 * last, so the misses add up to more than one step of a coarse timer (25 cycles on Zen 3).
 * Backwards, because in priming order the first miss would evict the next line, and so on.
 */
static inline uint32_t time_set(volatile struct line **cursor, uint32_t *set)
{
	volatile struct line *line = *cursor, *timed = line;
	unsigned int left = ways;
	uint64_t start = read_timer(), end;

	for (; left; left--) {
		timed = line;
		line = line->previous;
	}
	end = read_timer();
	*set = timed->set;
	*cursor = line;
	return end - start;
}

static uint32_t reference(bool hit)
{
	volatile struct line *line = first->previous;
	uint32_t set = line->set;

	prime();
	for (unsigned int way = 0; !hit && way < 2 * ways; way++)
		rivals[way][set][0] = 1;
	fence();
	return time_set(&line, &set);
}

static void probe(uint32_t *observations)
{
	volatile struct line *line = first->previous;

	for (unsigned int left = SETS; left; left--) {
		uint32_t set, time = time_set(&line, &set);

		observations[set] = time;
	}
}

int main(int argc, char **argv)
{
	static const char *const class_names[] = { "first line", "other line" };
	static const struct attack attack = {
		.classes = 2,
		.class_names = class_names,
		.channels = SETS,
		.channel_name = "set",
		.prepare = prepare,
		.reference = reference,
		.reset = reset,
		.probe = probe,
	};

	return attack_main(&attack, argc, argv);
}
