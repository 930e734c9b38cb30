// SPDX-License-Identifier: MIT
#include "sets.h"

#include <err.h>
#include <unistd.h>

#include "calibrate.h"
#include "reload.h"
#include "status.h"

uint32_t miss_threshold, flush_threshold;
uint64_t accesses;

static const char *staged;

size_t llc_bytes(void)
{
	long bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);

	if (bytes < 2 << 20 || bytes > 128 << 20)
		errx(EXIT_UNSUPPORTED,
		     "needs an L3 cache of 2 to 128 MiB; this CPU reports %ld bytes", bytes);
	return bytes;
}

/* Not inlined: a defense with more flushes to watch than debug registers would step the program. */
__attribute__((noinline)) void drop_line(const char *line)
{
	flush_line(line);
}

uint32_t time_flush(const char *line)
{
	uint64_t start = read_timer();

	drop_line(line);
	fence();
	return read_timer() - start;
}

/* A flush is quicker if it finds nothing, so that is calibrated as the hit. */
static uint32_t time_staged_flush(bool absent)
{
	time_load(staged);
	if (absent)
		drop_line(staged);
	fence();
	return time_flush(staged);
}

void calibrate_flush(const char *line)
{
	static const struct attack flushes = { .reference = time_staged_flush };

	staged = line;
	flush_threshold = calibrate(&flushes, 0).threshold;
}

/* Each load by itself, so that how many of them L1 and L2 served does not matter. */
static uint32_t slowest_load(const char *base, const uint32_t *line, uint32_t count, int step)
{
	uint32_t slowest = 0;
	uint64_t start;

	accesses += count;
	start = read_timer();
	for (; count--; line += step) {
		uint64_t end;

		(void)*(const volatile char *)(base + *line);
		end = read_timer();
		slowest = end - start > slowest ? end - start : slowest;
		start = end;
	}
	return slowest;
}

/*
 * A miss may push out another of these lines, so go round until none misses. They are then all
 * cached, whatever the policy. Lines that do not fit together never get there.
 */
static void settle(const char *base, const uint32_t *lines, uint32_t count)
{
	for (int pass = 0; pass < MAX_WAYS / 2; pass++)
		if (slowest_load(base, lines, count, 1) <= miss_threshold)
			break;
}

uint32_t time_after(const char *base, const uint32_t *lines, uint32_t count, uint32_t line)
{
	accesses += 2;
	time_load(base + line);
	settle(base, lines, count);
	return time_load(base + line);
}

/* The best of three, since an interrupt can evict a line too. */
bool evicts(const char *base, const uint32_t *lines, uint32_t count, uint32_t line)
{
	int votes[2] = { 0 };

	while (votes[false] < 2 && votes[true] < 2)
		votes[time_after(base, lines, count, line) > miss_threshold]++;
	return votes[true] == 2;
}

uint32_t gather_needed(const char *base, uint32_t *lines, uint32_t count, uint32_t line)
{
	uint32_t needed = 0;

	for (uint32_t next = count; next--;) {
		bool evicted;

		swap(&lines[0], &lines[next]);
		evicted = evicts(base, &lines[1], count - 1, line);
		swap(&lines[0], &lines[next]);
		if (!evicted)
			swap(&lines[next], &lines[count - ++needed]);
	}
	return needed;
}

bool set_works(const struct eviction_set *set)
{
	return evicts(set->base, set->lines, set->ways, set->lines[set->ways]) &&
	       !evicts(set->base, &set->lines[1], set->ways - 1, set->lines[0]);
}

void prime_set(const struct eviction_set *set)
{
	settle(set->base, set->lines, set->ways);
}

/* Loads cannot count, since one that misses evicts a line that is still to be tested. */
static uint32_t flush_set(const struct eviction_set *set)
{
	uint32_t lost = 0;

	accesses += set->ways;
	for (uint32_t way = 0; way < set->ways; way++)
		lost += time_flush(set->base + set->lines[way]) <= flush_threshold;
	return lost;
}

uint32_t probe_set(const struct eviction_set *set)
{
	if (set->background) {
		uint64_t start = read_timer();

		flush_set(set);
		return read_timer() - start;
	}
	/* Backwards: in priming order the first miss is apt to evict the next line, and so on. */
	return slowest_load(set->base, &set->lines[set->ways - 1], set->ways, -1);
}

uint32_t lines_lost(const struct eviction_set *set)
{
	return set->background ? flush_set(set) : probe_set(set) > miss_threshold;
}

bool set_was_used(const struct eviction_set *set)
{
	return lines_lost(set) > set->background;
}

void disturb_set(const struct eviction_set *set)
{
	time_load(set->base + set->lines[set->ways]);
}
