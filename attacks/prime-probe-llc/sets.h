/* SPDX-License-Identifier: MIT */
/* Eviction sets for the LLC, however they were found. Nothing here knows its replacement policy. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_WAYS 32
/* Any offset will do that the kernel's page-aligned structures leave alone. */
#define CALIBRATION_OFFSET (29 * LINE_BYTES)

/* Sets that differ only in `base` share `lines`, so that we bring few lines of our own. */
struct eviction_set {
	const char *base;
	const uint32_t *lines; /* offsets: `ways` of them, and then one more that they evict */
	uint32_t ways;
	uint32_t background; /* lines lost in every time slot, to others that are always in use */
};

/* Parts a load from the LLC from one from RAM. */
extern uint32_t miss_threshold;
/* A flush is quicker than this if its line is in no cache. 0 if timing does not tell. */
extern uint32_t flush_threshold;
/* Loads, prefetches and flushes of the lines that sets are made of. */
extern uint64_t accesses;

size_t llc_bytes(void);
/* A flush, with no fence after it. */
void drop_line(const char *line);
uint32_t time_flush(const char *line);
/* Sets `flush_threshold`, with any line of our own. */
void calibrate_flush(const char *line);
/* The time of a load of `line`, after it and then the others have been loaded. */
uint32_t time_after(const char *base, const uint32_t *lines, uint32_t count, uint32_t line);
bool evicts(const char *base, const uint32_t *lines, uint32_t count, uint32_t line);
/* Moves the lines without which `line` stays cached to the end of `lines`, and counts them. */
uint32_t gather_needed(const char *base, uint32_t *lines, uint32_t count, uint32_t line);
/* It evicts one more line, and it fits in the cache itself. */
bool set_works(const struct eviction_set *set);

void prime_set(const struct eviction_set *set);
/* The time of the slowest load, or with a background that of flushing every line. */
uint32_t probe_set(const struct eviction_set *set);
/* Probes, and counts the lines that had left the LLC. With no background, it counts up to 1. */
uint32_t lines_lost(const struct eviction_set *set);
/* Probes, and says whether more than the background had left. */
bool set_was_used(const struct eviction_set *set);
/* Loads another line of the set, as a victim would. */
void disturb_set(const struct eviction_set *set);

static inline void swap(uint32_t *one, uint32_t *other)
{
	uint32_t held = *one;

	*one = *other;
	*other = held;
}
