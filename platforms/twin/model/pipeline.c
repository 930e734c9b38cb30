// SPDX-License-Identifier: GPL-2.0-only
#include "pipeline.h"

#include <string.h>

/* Two-bit saturating counters. */
#define WEAKLY_TAKEN 2
#define STRONGLY_TAKEN 3
#define SPARE_COUNTER (1 << MAX_PC_BITS)

static uint32_t counter_of(const struct pipeline *pipeline, uint64_t pc)
{
	return pc & ((1u << pipeline->config.pc_bits) - 1);
}

void pipeline_init(struct pipeline *pipeline, const struct speculation_config *config)
{
	*pipeline = (struct pipeline){ .config = *config };
	memset(pipeline->counters, WEAKLY_TAKEN - 1, sizeof(pipeline->counters));
}

void pipeline_describe(const struct pipeline *pipeline, struct block *block)
{
	const struct step *last = &block->steps[block->count - 1];

	block->start = block->steps[0].offset;
	block->next = (last->offset + last->length) % PAGE_BYTES;
	block->counter =
		last->kind == STEP_BRANCH ? counter_of(pipeline, last->offset) : SPARE_COUNTER;
	block->padding = 0;
}

uint64_t pipeline_hide(struct pipeline *pipeline, uint64_t cycles)
{
	if (cycles > pipeline->hidden)
		cycles = pipeline->hidden;
	pipeline->hidden -= cycles;
	return cycles;
}

void pipeline_settle(struct pipeline *pipeline)
{
	pipeline->hidden = pipeline->group_size = 0;
	pipeline->settled = true;
}

void pipeline_miss(struct pipeline *pipeline, uint64_t pc, uint64_t latency)
{
	if (!pipeline->running || pipeline->miss_count == MAX_BLOCK_MISSES)
		return;
	pipeline->misses[pipeline->miss_count].offset = pc % PAGE_BYTES;
	pipeline->misses[pipeline->miss_count++].latency = latency;
}

static void wait_for_loads(struct pipeline *pipeline)
{
	if (pipeline->clock < pipeline->last_ready)
		pipeline->clock = pipeline->last_ready;
}

void pipeline_drain(struct pipeline *pipeline)
{
	wait_for_loads(pipeline);
	pipeline->running = NULL;
	pipeline->miss_count = 0;
}

bool pipeline_predicts_taken(const struct pipeline *pipeline, uint64_t pc)
{
	return pipeline->counters[counter_of(pipeline, pc)] >= WEAKLY_TAKEN;
}

/* A miss is free if it need not wait for its address, and fits beside those under way. */
static void overlap(struct pipeline *pipeline, const struct step *step, uint64_t latency)
{
	bool waits = ready_at(pipeline->ready, step->addresses, pipeline->clock) > pipeline->clock;

	if (waits || !pipeline->group_size || pipeline->group_size >= pipeline->config.overlap ||
	    pipeline->clock - pipeline->group_start >= pipeline->config.instructions) {
		pipeline->group_start = pipeline->clock;
		pipeline->group_size = 1;
	} else {
		pipeline->group_size++;
		pipeline->hidden += latency;
	}
}

/* Returns the cycles for which the block's last instruction waits for its operands. */
static __attribute__((noinline)) uint64_t follow(struct pipeline *pipeline,
						 const struct block *block)
{
	uint64_t ready = 0;

	if (pipeline->clock < pipeline->resolved)
		pipeline->clock = pipeline->resolved;
	for (const struct step *step = block->steps; step < block->steps + block->count; step++) {
		if (step->kind == STEP_FENCE) {
			wait_for_loads(pipeline);
			pipeline->group_size = 0;
		}
		ready = ready_at(pipeline->ready, step->reads | step->addresses, ++pipeline->clock);
		for (unsigned i = 0; i < pipeline->miss_count; i++) {
			if (pipeline->misses[i].offset != step->offset)
				continue;
			if (pipeline->config.overlap > 1 && !pipeline->settled)
				overlap(pipeline, step, pipeline->misses[i].latency);
			if (ready < pipeline->clock + pipeline->misses[i].latency)
				ready = pipeline->clock + pipeline->misses[i].latency;
		}
		set_ready(pipeline->ready, step->writes, ready);
		if (ready > pipeline->last_ready)
			pipeline->last_ready = ready;
	}
	pipeline->miss_count = 0;
	pipeline->settled = false;
	return ready - pipeline->clock;
}

/* Returns whether the guess at the end of @block was wrong. */
static inline bool train(struct pipeline *pipeline, const struct block *block, bool taken)
{
	uint8_t *counter = &pipeline->counters[block->counter];
	bool predicted = *counter >= WEAKLY_TAKEN;

	if (*counter == STRONGLY_TAKEN * taken)
		return false;
	*counter += taken ? 1 : -1;
	return taken != predicted && block->counter != SPARE_COUNTER;
}

bool pipeline_glide(struct pipeline *pipeline, const struct block *next)
{
	const struct block *block = pipeline->running;

	if (!block || pipeline->miss_count || pipeline->clock < pipeline->last_ready)
		return false;
	pipeline->running = next;
	train(pipeline, block, next->start != block->next);
	return true;
}

bool pipeline_enter(struct pipeline *pipeline, const struct block *next, struct wrong_path *path)
{
	const struct block *block = pipeline->running;

	if (pipeline_glide(pipeline, next))
		return false;
	pipeline->running = next;
	if (!block)
		return false;

	const struct step *last = &block->steps[block->count - 1];
	uint64_t wait = follow(pipeline, block);
	bool taken = next->start != block->next;

	if (!train(pipeline, block, taken) || !wait)
		return false;
	path->distance = taken ? -(int64_t)last->displacement : last->displacement;
	path->cycles = wait;
	pipeline->resolved = pipeline->clock + wait;
	return true;
}
