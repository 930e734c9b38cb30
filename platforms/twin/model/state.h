/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files behind model.h share: the model's state, and its locks. */
#pragma once
#include "lock.h"
#include "model.h"
#include "noise.h"
#include "transit.h"

#define MAX_WANTED 128

/*
 * Whatever changes which lines are cached takes every core's lock. A hit in L1 and the training
 * of prefetchers take their core's only if it has two CPUs. Otherwise another core can at worst
 * recall the line meanwhile, as it might have a moment later.
 */
struct core {
	_Alignas(64) struct lock lock;
	void *parts[SOCKETS];		/* what part_start() returned */
	uint32_t last_code[PAGE_LINES]; /* by set of the L1I, the line that it ran last */
};

struct cpu {
	_Alignas(64) struct requester requester;
	atomic_uint enabled;  /* a bit for each socket whose part may prefetch */
	atomic_uint disabled; /* enum prefetcher */
	uint32_t hit_stall, line_mask;
	unsigned fitted, wanted_count;
	uint32_t streamed; /* the line of the last store that went past the caches */
	bool has_sibling, has_core;
	struct core *core;
	struct cache *l1, *l1i;
	void *parts[SOCKETS]; /* its core's, one load nearer */
	struct model *model;
	unsigned index, core_index;
	struct noise counter_noise, memory_noise, spike_noise;
	int64_t asked;		     /* when the access began that prefetchers are acting on */
	uint32_t wanted[MAX_WANTED]; /* lines that prefetchers have asked for */
	struct pipeline pipeline;
	struct transit transit;
	struct tlb tlb;
	struct timing timing;
};

struct model {
	struct hierarchy caches;
	struct cpu cpus[MAX_CPUS];
	struct core cores[MAX_CPUS];
	const struct board *board;
	struct config config;
	struct allocation *allocations; /* of its parts */
	struct dram dram;
	uint64_t all_llc_ways;
	unsigned fitted; /* a bit for each socket that has a part */
	unsigned holder; /* the CPU that has taken every lock */
	bool threaded;
};

/* An address far beyond RAM wraps around, so that it stays within the caches' directories. */
static inline uint32_t line_of(const struct cpu *cpu, uint64_t address)
{
	return address >> LINE_BITS & cpu->line_mask;
}

static inline void stall(struct cpu *cpu, uint64_t cycles)
{
	timing_set(&cpu->timing, cpu->timing.front + (int64_t)cycles * TICKS);
}

/* Calls a hook of the part in an extra socket, if the socket's bit is in @mask. */
#define CALL_IF(mask, cpu, socket, hook, ...)                          \
	if (__builtin_expect((mask) & BIT_OF(socket), BIT_OF(socket))) \
		CALL(socket, hook, (cpu)->parts[SOCKET_##socket], &(cpu)->requester, __VA_ARGS__);

static inline void lock_core(const struct cpu *cpu)
{
	if (cpu->has_sibling)
		lock_take(&cpu->core->lock);
}

static inline void unlock_core(const struct cpu *cpu)
{
	if (cpu->has_sibling)
		lock_release(&cpu->core->lock);
}

static inline void lock_all(struct model *model, unsigned cpu)
{
	for (unsigned i = 0; model->threaded && i < model->caches.cores; i++)
		lock_take(&model->cores[i].lock);
	model->holder = cpu;
	model->caches.by = &model->cpus[cpu].requester;
}

/* For whatever may fill the LLC, so that no kind of fill can escape the parts' masks. */
static inline void lock_to_fetch(struct cpu *cpu)
{
	uint64_t *ways = &cpu->model->caches.llc_ways;

	lock_all(cpu->model, cpu->index);
	*ways = cpu->model->all_llc_ways;
#define NARROW(socket)                                                                           \
	if (cpu->fitted & BIT_OF(socket)) {                                                      \
		uint64_t own = CALL(socket, ways, cpu->parts[SOCKET_##socket], &cpu->requester); \
		if (own != ALL_WAYS && !(*ways &= own))                                          \
			socket_fail(SOCKET_##socket, "leaves no way of the LLC to fill");        \
	}
	EACH_EXTRA(NARROW)
}

static inline void unlock_all(struct model *model)
{
	for (unsigned i = 0; model->threaded && i < model->caches.cores; i++)
		lock_release(&model->cores[i].lock);
}
