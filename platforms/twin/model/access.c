// SPDX-License-Identifier: GPL-2.0-only
/* Loads, stores and instruction fetches. Those that hit in L1 are where the twin's time goes. */
#include "state.h"

/* Kept out of line and called last, so that a hit needs no stack frame. */
#define SLOW __attribute__((noinline))

static unsigned enabled(const struct cpu *cpu)
{
	return atomic_load_explicit(&cpu->enabled, memory_order_relaxed);
}

static uint64_t memory_latency(const struct config *config, struct cpu *cpu)
{
	uint64_t cycles =
		config->memory.latency + noise_up_to(&cpu->memory_noise, config->noise.memory);

	if (config->noise.spike_period &&
	    !noise_up_to(&cpu->spike_noise, config->noise.spike_period - 1))
		cycles += config->noise.spike;
	return cycles;
}

/* What an access costs beyond a hit in L1. */
static uint64_t penalty(const struct config *config, struct cpu *cpu, struct outcome outcome)
{
	uint64_t latency = config->l1d.latency;

	if (outcome.found == LEVEL_L2)
		latency = config->l2.latency;
	else if (outcome.found == LEVEL_LLC)
		latency = config->llc.latency;
	else if (outcome.found == LEVEL_MEMORY)
		latency = memory_latency(config, cpu);
	return latency - outcome.saved - config->l1d.latency +
	       outcome.snooped * config->memory.snoop +
	       outcome.writebacks * config->memory.writeback;
}

/* Shows the prefetchers of L2 a request from either L1. The caller holds every lock. */
static void prefetch_l2(struct cpu *cpu, uint32_t line, enum level found)
{
	struct hierarchy *caches = &cpu->model->caches;
	unsigned first = cpu->wanted_count; /* those before are for L1 */

	if (found == LEVEL_L1)
		return;
#define SHOW_REQUEST(socket) CALL_IF(enabled(cpu), cpu, socket, request, line, found)
	EACH_EXTRA(SHOW_REQUEST)
	for (unsigned i = first; i < cpu->wanted_count; i++)
		if (!cache_find(&caches->core[cpu->core_index].l2, L2, cpu->wanted[i]))
			hierarchy_fetch(caches, cpu->core_index, cpu->wanted[i], LEVEL_L2, false);
	cpu->wanted_count = first;
}

static inline void touch(struct cpu *cpu, const struct slot *slot)
{
#define SHOW_TOUCH(socket) CALL_IF(cpu->fitted, cpu, socket, touch, slot - cpu->l1->slots)
	EACH_EXTRA(SHOW_TOUCH)
}

/* The caller holds every lock. */
static struct outcome fetch(struct cpu *cpu, uint32_t line, enum level into, bool write)
{
	struct outcome outcome =
		hierarchy_fetch(&cpu->model->caches, cpu->core_index, line, into, write);

	if (into == LEVEL_L1)
		touch(cpu, cache_home(cpu->l1, L1D, line) + cache_holds(cpu->l1, line) - 1);
	return outcome;
}

static SLOW struct outcome request(struct cpu *cpu, uint32_t line, bool write)
{
	lock_to_fetch(cpu);
	struct outcome outcome = fetch(cpu, line, LEVEL_L1, write);

	prefetch_l2(cpu, line, outcome.found);
	unlock_all(cpu->model);
	return outcome;
}

/* Returns the stall. */
static SLOW uint64_t demand(struct cpu *cpu, uint32_t line, bool write)
{
	uint64_t cycles = penalty(&cpu->model->config, cpu, request(cpu, line, write));

	stall(cpu, cycles);
	return cycles;
}

static uint32_t *last_code(const struct cpu *cpu, uint32_t line)
{
	return &cpu->core->last_code[(line & (cpu->l1i->sets - 1)) % PAGE_LINES];
}

static SLOW void fetch_code(struct cpu *cpu, uint32_t line)
{
	struct model *model = cpu->model;

	lock_core(cpu);
	bool hit = cache_use(cpu->l1i, L1I, &cpu->requester, line);

	__atomic_store_n(last_code(cpu, line), line, __ATOMIC_RELAXED);
	unlock_core(cpu);
	if (hit)
		return;
	lock_to_fetch(cpu);
	struct outcome outcome = hierarchy_fetch_code(&model->caches, cpu->core_index, line);

	prefetch_l2(cpu, line, outcome.found);
	unlock_all(model);
	stall(cpu, penalty(&model->config, cpu, outcome));
}

void model_execute(struct model *model, unsigned index, uint64_t address)
{
	struct cpu *cpu = &model->cpus[index];
	uint32_t line = line_of(cpu, address);
	unsigned way = cache_holds(cpu->l1i, line);

	/* Siblings need a lock, which a second hit in a row is not worth. */
	if (way && !cpu->has_sibling)
		cache_hit(cpu->l1i, L1I, &cpu->requester, line, way);
	else if (!way || __atomic_load_n(last_code(cpu, line), __ATOMIC_RELAXED) != line)
		fetch_code(cpu, line);
}

static void miss(struct cpu *cpu, uint64_t pc, uint32_t line)
{
	const struct config *config = &cpu->model->config;
	uint64_t cycles = penalty(config, cpu, request(cpu, line, false));

	if (config->l1d.latency + cycles >= config->speculation.min_latency) {
		pipeline_miss(&cpu->pipeline, pc, config->l1d.latency + cycles);
		cycles -= pipeline_hide(&cpu->pipeline, cycles);
	}
	stall(cpu, cycles);
}

/* What is left of a load of @line once the prefetchers of L1 have seen it. */
static SLOW void fetch_for_load(struct cpu *cpu, uint64_t pc, uint32_t line, bool hit)
{
	if (!hit)
		miss(cpu, pc, line);
	for (unsigned i = 0; i < cpu->wanted_count; i++)
		if (!cache_holds(cpu->l1, cpu->wanted[i]))
			request(cpu, cpu->wanted[i], false);
	cpu->wanted_count = 0;
}

/* With @to_write, a clean line is no hit: it has to be fetched, and the policy sees it then. */
static inline bool look_up(struct cpu *cpu, uint32_t line, bool to_write)
{
	unsigned way = cache_holds(cpu->l1, line);

	if (!way || (to_write && !cache_home(cpu->l1, L1D, line)[way - 1].dirty))
		return false;
	touch(cpu, cache_hit(cpu->l1, L1D, &cpu->requester, line, way));
	return true;
}

/* The part of a load that stays within its core. True for a hit. */
static inline bool observe(struct cpu *cpu, uint64_t pc, uint64_t address)
{
	uint32_t line = line_of(cpu, address);
	bool hit = look_up(cpu, line, false);
	unsigned on = enabled(cpu);

	address = (uint64_t)line << LINE_BITS | address % LINE_BYTES;
	stall(cpu, cpu->hit_stall);
#define SHOW_LOAD(socket) CALL_IF(on, cpu, socket, load, pc, address)
	EACH_EXTRA(SHOW_LOAD)
	return hit;
}

static inline void complete(struct cpu *cpu, uint64_t pc, uint64_t address, bool hit)
{
	if (!hit || cpu->wanted_count)
		fetch_for_load(cpu, pc, line_of(cpu, address), hit);
}

static SLOW __attribute__((flatten)) void load_with_lock(struct cpu *cpu, uint64_t pc,
							 uint64_t address)
{
	lock_core(cpu);
	bool hit = observe(cpu, pc, address);

	unlock_core(cpu);
	complete(cpu, pc, address, hit);
}

void model_load(struct model *model, unsigned index, uint64_t pc, uint64_t address)
{
	struct cpu *cpu = &model->cpus[index];

	/* Or GCC works the pointer out anew for each field. */
	__asm__("" : "+r"(cpu));
	if (cpu->has_sibling)
		load_with_lock(cpu, pc, address);
	else
		complete(cpu, pc, address, observe(cpu, pc, address));
}

void model_load_rest(struct model *model, unsigned cpu, uint64_t address)
{
	demand(&model->cpus[cpu], line_of(&model->cpus[cpu], address), false);
}

uint64_t model_load_transient(struct model *model, unsigned index, uint64_t address)
{
	struct cpu *cpu = &model->cpus[index];

	lock_to_fetch(cpu);
	struct outcome outcome = fetch(cpu, line_of(cpu, address), LEVEL_L1, false);

	unlock_all(model);
	return model->config.l1d.latency + penalty(&model->config, cpu, outcome);
}

static SLOW void store_with_lock(struct cpu *cpu, uint32_t line)
{
	lock_core(cpu);
	bool owned = look_up(cpu, line, true);

	unlock_core(cpu);
	if (!owned)
		demand(cpu, line, true);
}

void model_store(struct model *model, unsigned index, uint64_t address)
{
	struct cpu *cpu = &model->cpus[index];
	uint32_t line = line_of(cpu, address);

	if (cpu->has_sibling)
		store_with_lock(cpu, line);
	else if (!look_up(cpu, line, true))
		demand(cpu, line, true);
}

void model_prefetch(struct model *model, unsigned index, uint64_t address, enum level into,
		    bool write)
{
	struct cpu *cpu = &model->cpus[index];

	lock_to_fetch(cpu);
	fetch(cpu, line_of(cpu, address), into, write);
	unlock_all(model);
}
