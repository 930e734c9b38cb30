// SPDX-License-Identifier: MIT
/*
 * The search of Liu et al. (2015). Huge pages give lines with one set index, but the slice hash
 * scatters them. Gather as many as fit in the LLC together; a line that does not fit is evicted by
 * those of its own slice, and leaving out each in turn shows which they are. So neither the hash
 * nor the number of ways that we may fill has to be known.
 */
#include "eviction.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate.h"
#include "huge.h"
#include "reload.h"
#include "shuffle.h"

#define MAX_LINES 2048
#define ATTEMPTS 3
/* How many indices in a row are searched for a complete result before a partial one is reused. */
#define PARTIAL_INDICES 4
/* Twice the ways of an L1 or L2, yet too few to fill a set in each of several slices. */
#define PRIVATE_LINES 17

static const char *pool;
static uint32_t pool_lines[MAX_LINES], pool_count; /* offsets, all with index 0 */
static uint64_t state;

static uint32_t time_llc_or_ram(bool hit)
{
	const char *base = pool + CALIBRATION_OFFSET;
	uint32_t count = hit ? PRIVATE_LINES : pool_count - 1;

	time_load(base + pool_lines[0]);
	for (uint32_t load = 0; load < 2 * count; load++)
		(void)*(const volatile char *)(base + pool_lines[1 + load % count]);
	return time_load(base + pool_lines[0]);
}

/* Under CAT, a line that was left in another's ways would hit there for ever and fill none of ours.
 */
static void flush_pool(const char *base)
{
	for (uint32_t line = 0; line < pool_count; line++)
		drop_line(base + pool_lines[line]);
	accesses += pool_count;
	fence();
}

static void shuffle_pool(void)
{
	shuffle(pool_lines, pool_count, &state);
	for (uint32_t line = 0; line < pool_count; line++)
		pool_lines[line] *= INDEX_SPAN;
}

void eviction_open(uint64_t seed)
{
	static const struct attack timing = { .reference = time_llc_or_ram };
	size_t pages = (2 * llc_bytes() - 1) / HUGE_PAGE_BYTES + 1;

	pool_count = pages * (HUGE_PAGE_BYTES / INDEX_SPAN);
	pool = map_huge(pages);
	state = seed;
	shuffle_pool();
	flush_pool(pool + CALIBRATION_OFFSET);
	miss_threshold = calibrate(&timing, 0).threshold;
	calibrate_flush(pool + CALIBRATION_OFFSET);
}

struct eviction_set eviction_guess(void)
{
	return (struct eviction_set){ pool, pool_lines, PRIVATE_LINES };
}

/* Moves the lines that fit in the LLC together to the front of the pool, and counts them. */
static uint32_t gather_fitting(const char *base)
{
	uint32_t fitting = 0;

	for (uint32_t next = 0; next < pool_count; next++)
		if (!evicts(base, pool_lines, fitting, pool_lines[next]))
			swap(&pool_lines[next], &pool_lines[fitting++]);
	return fitting;
}

/* `unassigned` counts the lines that fit in the LLC but ended up in no set. */
static unsigned int search(uint32_t index, struct eviction_set *sets, uint32_t *unassigned)
{
	const char *base = pool + index;
	unsigned int found = 0;
	uint32_t fitting, left;

	shuffle_pool();
	left = fitting = gather_fitting(base);
	for (uint32_t next = fitting; next < pool_count && found < MAX_SLICES; next++) {
		uint32_t line = pool_lines[next], ways, *lines;

		/* A slice's lines are taken out once found, so it is not found twice. */
		if (!evicts(base, pool_lines, left, line))
			continue;
		ways = gather_needed(base, pool_lines, left, line);
		if (!ways || ways > MAX_WAYS)
			continue;
		lines = malloc((ways + 1) * sizeof(*lines));
		if (!lines)
			err(EXIT_FAILURE, "cannot hold an eviction set");
		memcpy(lines, &pool_lines[left - ways], ways * sizeof(*lines));
		lines[ways] = line;
		sets[found] = (struct eviction_set){ base, lines, ways };
		if (set_works(&sets[found])) {
			found++;
			left -= ways;
		} else {
			free(lines);
		}
	}
	*unassigned = left;
	return found;
}

/* Noise can cost a slice, or a way of one. A lost slice may leave fewer lines than it has ways. */
static bool complete(const struct eviction_set *sets, unsigned int slices, uint32_t unassigned)
{
	for (unsigned int slice = 0; slice < slices; slice++)
		if (sets[slice].ways != sets[0].ways)
			return false;
	return slices && 2 * unassigned < sets[0].ways;
}

/*
 * With a linear hash, lines of one slice still share a slice at another index. Where that fails, as
 * with a number of cores that is no power of two, every index needs a search of its own.
 */
unsigned int eviction_sets_at(uint32_t index, struct eviction_set *sets)
{
	static struct eviction_set known[MAX_SLICES];
	static unsigned int slices, partial;
	unsigned int working = 0;
	bool whole = false;

	if (!miss_threshold)
		return 0;
	flush_pool(pool + index);
	for (unsigned int slice = 0; slice < slices; slice++) {
		sets[slice] = known[slice];
		sets[slice].base = pool + index;
		working += set_works(&sets[slice]);
	}
	/*
	 * One slice may fail only because a busy line of our own takes a way there. Such a line
	 * also spoils every search at its index, and reusing that result would hide the slice
	 * everywhere.
	 */
	if (working && working + 1 >= slices && (!partial || partial >= PARTIAL_INDICES))
		return slices;
	for (int attempt = 0; attempt < ATTEMPTS && !whole; attempt++) {
		uint32_t unassigned;

		slices = search(index, known, &unassigned);
		whole = complete(known, slices, unassigned);
	}
	partial = whole ? 0 : partial + 1;
	/* No other index would do better. */
	if (!slices)
		miss_threshold = 0;
	memcpy(sets, known, slices * sizeof(*sets));
	return slices;
}
