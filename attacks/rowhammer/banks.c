// SPDX-License-Identifier: MIT
/*
 * A bank keeps one row open. Reading two addresses in turn is therefore slower if they are in
 * different rows of one bank than in any other case (Pessl et al., DRAMA, 2016).
 */
#include "banks.h"

#include <stdbool.h>
#include <stdlib.h>

#include "arch.h"

#define ROUNDS 15
/* A bank has at least this many other pages in a region, so the slowest few are conflicts. */
#define FEWEST_CONFLICTS 3

static int ascending(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

/* Not inlined, so that a defense has one flush instruction to trap. */
__attribute__((noinline)) void load_and_flush(const char *const *lines, unsigned int count)
{
	for (unsigned int line = 0; line < count; line++)
		(void)*(const volatile char *)lines[line];
	for (unsigned int line = 0; line < count; line++)
		flush_line(lines[line]);
	fence();
}

/* The median, because a refresh or an interrupt delays some rounds. */
static uint32_t time_pair(const char *first, const char *second)
{
	const char *pair[] = { first, second };
	uint32_t times[ROUNDS];

	load_and_flush(pair, 2);
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t start = read_timer();

		load_and_flush(pair, 2);
		times[round] = read_timer() - start;
	}
	qsort(times, ROUNDS, sizeof(*times), ascending);
	return times[ROUNDS / 2];
}

/* Halfway from the usual time to that of a conflict; 0 if none stands out from the scatter. */
static uint32_t conflict_threshold(const uint32_t *times)
{
	uint32_t sorted[REGION_PAGES], usual, gap, scatter;

	for (size_t page = 0; page < REGION_PAGES; page++)
		sorted[page] = times[page];
	qsort(sorted, REGION_PAGES, sizeof(*sorted), ascending);
	usual = sorted[REGION_PAGES / 2];
	gap = sorted[REGION_PAGES - FEWEST_CONFLICTS] - usual;
	scatter = sorted[REGION_PAGES * 3 / 4] - sorted[REGION_PAGES / 4];
	/* The second test is for a timer so steady that there is no scatter. */
	return gap > 3 * scatter && gap > usual / 32 ? usual + gap / 2 : 0;
}

void find_bank(const char *region, size_t base, struct bank *bank)
{
	uint32_t times[REGION_PAGES], threshold;

	for (size_t page = 0; page < REGION_PAGES; page++)
		times[page] = time_pair(region + base, region + page * PAGE_BYTES);
	threshold = conflict_threshold(times);
	bank->rows = 0;
	for (size_t page = 0; threshold && page < REGION_PAGES; page++) {
		size_t offset = page * PAGE_BYTES;
		/* Timed again, so that one slow moment does not add a page of another bank. */
		bool in_bank =
			offset == base || (times[page] > threshold &&
					   time_pair(region + base, region + offset) > threshold);

		/* A row spans several pages, which do not conflict with each other. */
		if (in_bank && (!bank->rows || time_pair(region + bank->offsets[bank->rows - 1],
							 region + offset) > threshold))
			bank->offsets[bank->rows++] = offset;
	}
}
