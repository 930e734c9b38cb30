// SPDX-License-Identifier: MIT
#include "timing.h"

#include <sys/mman.h>
#include <unistd.h>
#include <x86intrin.h>

#define LINE ((size_t)64)
#define LINES (PAGE / LINE)
#define SWEEP_TIMES_LLC 4

static uint64_t threshold;

static uint64_t time_load(const volatile char *line)
{
	_mm_mfence();
	_mm_lfence();

	uint64_t start = __rdtsc();

	_mm_lfence();
	(void)*line;
	_mm_lfence();
	return __rdtsc() - start;
}

void calibrate(void)
{
	char *line = new_pages(1, 'a');

	pin_to(0);
	threshold = UINT64_MAX;
	for (int sample = 0; sample < 32; sample++) {
		_mm_clflush(line);

		uint64_t miss = time_load(line);

		threshold = miss < threshold ? miss : threshold;
	}
	threshold -= threshold / 4;
}

int last_cpu(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN) - 1;
}

size_t sweep_bytes(void)
{
	return SWEEP_TIMES_LLC * sysconf(_SC_LEVEL3_CACHE_SIZE);
}

void sweep(volatile char *buffer, size_t bytes)
{
	for (size_t offset = 0; offset < bytes; offset += LINE)
		buffer[offset] = 1;
}

void flush_page(const char *page)
{
	for (size_t line = 0; line < LINES; line++)
		_mm_clflush(page + line * LINE);
}

void sweep_from_another_core(void)
{
	size_t bytes = sweep_bytes();
	static char *buffer;

	pin_to(last_cpu());
	if (!buffer) {
		buffer = new_pages(bytes / PAGE, 0);
		madvise(buffer, bytes, MADV_HUGEPAGE);
		madvise(buffer, bytes, MADV_DONTFORK);
	}
	sweep(buffer, bytes);
	pin_to(0);
}

/*
 * Clears the bit of each line that hits. No two steps are alike, so that no stride is prefetched,
 * and the even lines come first, since a line's neighbour is.
 * A page's first load also waits for the page tables, so each call starts at another line.
 */
bool any_still_miss(const char *pages, size_t count, uint64_t *suspects)
{
	static size_t first;
	bool any = false;

	first++;
	for (size_t step = 0; step < LINES; step++) {
		size_t pair = (first + step * (step + 1) / 2) % (LINES / 2);
		size_t line = 2 * pair + (step >= LINES / 2);

		for (size_t page = 0; page < count; page++)
			if (time_load(pages + page * PAGE + line * LINE) < threshold)
				suspects[page] &= ~(1ull << line);
	}
	for (size_t page = 0; page < count; page++)
		any |= suspects[page];
	return any;
}

bool stays_cached(const char *pages, size_t count, int attempts)
{
	uint64_t suspects[QUOTA] = ALL_SUSPECT;

	while (attempts--) {
		sweep_from_another_core();
		if (!any_still_miss(pages, count, suspects))
			return true;
	}
	return false;
}
