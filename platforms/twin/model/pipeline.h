/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the branches that a CPU runs past on a wrong guess. It follows one CPU's user code block
 * by block, trains a predictor, and knows which registers still wait for a slow load. Its clock
 * counts instructions only, because an out-of-order core does not stop for a miss.
 */
#pragma once
#include "config.h"
#include "step.h"

#define MAX_TRACKED_REGISTERS 40
#define MAX_BLOCK_MISSES 8

/* All but @count and @steps is what pipeline_describe() works out from them. */
struct block {
	uint32_t count;
	uint16_t start, next; /* offsets in their pages: its own, and that of the code after it */
	uint32_t counter;     /* the predictor's for its branch, or else the spare one */
	uint32_t padding;
	struct step steps[];
};

struct pipeline {
	const struct block *running;
	uint64_t clock, last_ready;
	uint64_t resolved; /* the last wrong guess. The right path starts only then */
	uint64_t ready[MAX_TRACKED_REGISTERS];
	unsigned miss_count;
	struct {
		uint32_t offset, latency;
	} misses[MAX_BLOCK_MISSES]; /* in the running block */
	/* Misses that are under way together: the clock at the first, and how many they are. */
	uint64_t group_start, group_size;
	uint64_t hidden; /* cycles charged for misses that turned out to overlap */
	bool settled;	 /* the counter was read since a block was last followed */
	struct speculation_config config;
	uint8_t counters[(1 << MAX_PC_BITS) + 1];
};

struct wrong_path {
	int64_t distance; /* from the start of the right one */
	uint64_t cycles;  /* until the branch resolves */
};

void pipeline_init(struct pipeline *pipeline, const struct speculation_config *config);
void pipeline_describe(const struct pipeline *pipeline, struct block *block);
void pipeline_miss(struct pipeline *pipeline, uint64_t pc, uint64_t latency);
/*
 * Whether a miss overlapped another is known only after its block has run. So it pays its full
 * latency, and the overlap is taken off later misses. Returns how many of @cycles are taken off.
 */
uint64_t pipeline_hide(struct pipeline *pipeline, uint64_t cycles);
/* The counter is being read: no miss before that may shorten one after it. */
void pipeline_settle(struct pipeline *pipeline);
/* Ends the running block and starts @next. True if a window lies between them. */
bool pipeline_enter(struct pipeline *pipeline, const struct block *next, struct wrong_path *path);
/* The same while no load is awaited, when there is no window. If one is, false and no change. */
bool pipeline_glide(struct pipeline *pipeline, const struct block *next);
/* For an interrupt or an exception. The predictor keeps what it has learnt. */
void pipeline_drain(struct pipeline *pipeline);
bool pipeline_predicts_taken(const struct pipeline *pipeline, uint64_t pc);

/* When the last of @registers has its value, but no earlier than @time. */
static inline uint64_t ready_at(const uint64_t *ready, uint64_t registers, uint64_t time)
{
	for (; registers; registers &= registers - 1)
		if (ready[__builtin_ctzll(registers)] > time)
			time = ready[__builtin_ctzll(registers)];
	return time;
}

static inline void set_ready(uint64_t *ready, uint64_t registers, uint64_t time)
{
	for (; registers; registers &= registers - 1)
		ready[__builtin_ctzll(registers)] = time;
}
