// SPDX-License-Identifier: MIT
#include "colours.h"

#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "arch.h"
#include "shuffle.h"
#include "status.h"
#include "victim.h"

#define LINES (PAGE_BYTES / LINE_BYTES)
#define SPARE_PAGES 1024
#define TIMINGS 9

struct link {
	_Alignas(LINE_BYTES) volatile struct link *next;
};

/* A ring through the page's lines, in an order that no prefetcher can extrapolate. */
static void thread_page(struct link *page)
{
	uint32_t order[LINES];
	uint64_t state = 1;

	shuffle(order, LINES, &state);
	for (unsigned int i = 0; i < LINES; i++)
		page[order[i]].next = &page[order[(i + 1) % LINES]];
}

static uint64_t time_page(volatile struct link *line)
{
	uint64_t start = read_timer();

	for (unsigned int left = LINES; left; left--)
		line = line->next;
	return read_timer() - start;
}

/* The fastest counts, since an interrupt only adds time. */
static uint64_t time_after(void *page, void *const others[], unsigned int count)
{
	uint64_t fastest = UINT64_MAX;

	for (int i = 0; i < TIMINGS; i++) {
		uint64_t time;

		time_page(page);
		for (unsigned int other = 0; other < 2 * count; other++)
			time_page(others[other % count]);
		time = time_page(page);
		fastest = time < fastest ? time : fastest;
	}
	return fastest;
}

/* A load from L2 takes at least twice as long as one from L1. */
static bool fits_beside(void *page, void *const others[], unsigned int count)
{
	thread_page(page);
	return 2 * time_after(page, others, count) <= 3 * time_after(page, others, 0);
}

void balance_colours(struct geometry l1d, void *pages[])
{
	unsigned int count = l1d.sets * l1d.ways * l1d.line_bytes / PAGE_BYTES, used = 0;
	char *spares;

	if (count <= l1d.ways)
		return;
	spares = mmap(NULL, SPARE_PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (spares == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map spare pages");
	for (unsigned int kept = 0; kept < count; kept++)
		while (!fits_beside(pages[kept], pages, kept)) {
			if (used == SPARE_PAGES)
				errx(EXIT_UNSUPPORTED,
				     "needs %u pages that stay in the L1D together, and found %u",
				     count, kept);
			pages[kept] = spares + used++ * PAGE_BYTES;
		}
}
