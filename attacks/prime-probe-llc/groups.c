// SPDX-License-Identifier: MIT
/*
 * Lines are fetched by prefetch and tested by the time of a flush. Loads would train the
 * prefetchers, and a load that misses would evict a line that is still to be tested.
 */
#include "groups.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "calibrate.h"
#include "reload.h"
#include "sets.h"

/* Passes that push out what an earlier intruder left behind. */
#define SETTLING 4
/* Rounds in a row that find nothing, before a collection ends. */
#define PATIENCE 3
/* Enough to push a line out of L2, and too few to fill its set in the LLC. */
#define NEAR_PAGES 256

static uint64_t *groups[GROUPS];
static uint32_t *narrowed; /* the offset that each bit stands for, if `step` is 0 */
static const char *pool, *base;
static uint32_t step, words;

#define EACH_BIT(group)                               \
	for (uint32_t word = 0; word < words; word++) \
		for (uint64_t left = groups[group][word]; left; left &= left - 1)

static void *map_small(size_t bytes)
{
	char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map %zu MiB", bytes >> 20);
	madvise(start, bytes, MADV_NOHUGEPAGE);
	for (size_t offset = 0; offset < bytes; offset += PAGE_BYTES)
		*(volatile char *)&start[offset] = 0;
	return start;
}

static uint32_t time_llc_or_ram(bool hit)
{
	const char *line = pool + CALIBRATION_OFFSET;

	time_load(line);
	for (size_t page = 1; page <= NEAR_PAGES; page++)
		time_load(line + page * PAGE_BYTES);
	if (!hit)
		drop_line(line);
	fence();
	return time_load(line);
}

const char *groups_open(size_t bytes)
{
	static const struct attack loads = { .reference = time_llc_or_ram };

	pool = map_small(bytes);
	narrowed = map_small(bytes / LINE_BYTES * sizeof(*narrowed));
	for (int group = 0; group < GROUPS; group++)
		groups[group] = map_small(bytes / LINE_BYTES / 8 + sizeof(uint64_t));
	miss_threshold = calibrate(&loads, 0).threshold;
	calibrate_flush(pool + CALIBRATION_OFFSET);
	return miss_threshold && flush_threshold ? pool : NULL;
}

void group_clear(int group)
{
	memset(groups[group], 0, words * sizeof(uint64_t));
}

void groups_span(int all, const char *first, uint32_t stride, uint32_t count)
{
	base = first;
	step = stride;
	words = count / 64 + 1;
	for (int group = 0; group < GROUPS; group++)
		group_clear(group);
	memset(groups[all], 0xff, count / 64 * sizeof(uint64_t));
	groups[all][count / 64] = (UINT64_C(1) << count % 64) - 1;
}

/* Of the line that the lowest bit of `left` stands for. */
static uint32_t offset_of(uint32_t word, uint64_t left)
{
	uint32_t bit = 64 * word + __builtin_ctzll(left);

	return step ? bit * step : narrowed[bit];
}

uint32_t group_list(int group, uint32_t *offsets, uint32_t most)
{
	uint32_t count = 0;

	EACH_BIT (group) {
		if (count < most)
			offsets[count++] = offset_of(word, left);
	}
	return count;
}

void groups_narrow(int kept)
{
	groups_span(kept, base, 0, group_list(kept, narrowed, UINT32_MAX));
}

/* GCC moves its own builtin past other prefetches. */
void fetch_line(const char *line)
{
	__asm__ volatile("prefetcht1 %0" : : "m"(*line) : "memory");
	accesses++;
}

void group_fetch(int group)
{
	EACH_BIT (group) {
		fetch_line(base + offset_of(word, left));
	}
	fence();
}

void group_flush(int group)
{
	EACH_BIT (group) {
		drop_line(base + offset_of(word, left));
		accesses++;
	}
	fence();
}

uint32_t group_sift(int from, int to)
{
	uint32_t moved = 0;

	EACH_BIT (from) {
		bool gone = time_flush(base + offset_of(word, left)) <= flush_threshold;
		uint64_t bit = gone ? left & -left : 0;

		/* Stores every time, so that a loss brings no new line of ours into the cache. */
		groups[from][word] &= ~bit;
		groups[to][word] |= bit;
		moved += gone;
		accesses++;
	}
	return moved;
}

/* Each round costs such a set one line. Those already found are fetched last, so another goes. */
bool group_collect(int from, int to, void (*intruder)(void))
{
	long ways = sysconf(_SC_LEVEL3_CACHE_ASSOC);
	long rounds = (ways > 0 ? ways : MAX_WAYS) + PATIENCE;
	bool any = false;

	for (int pass = 0; pass < SETTLING; pass++)
		group_fetch(from);
	group_flush(from);
	for (int idle = 0; rounds-- && idle < PATIENCE;) {
		group_fetch(from);
		group_fetch(to);
		intruder();
		idle = group_sift(from, to) ? 0 : idle + 1;
		any |= !idle;
		group_flush(to);
	}
	return any;
}
