// SPDX-License-Identifier: GPL-2.0-only
/* The guest's time: its instructions, the model's stalls, and how long it was idle. */
#include "counters.h"

#include <time.h>

#include "../model/timeline.h"

static struct {
	struct model *model;
	bool threaded, counts_instructions;
	qemu_plugin_u64 instructions;
	struct timeline timeline;
	uint64_t latest; /* reading, if there is one vCPU */
	struct {
		/* What the counter last showed beyond instructions and stalls. */
		_Alignas(64) uint64_t unworked;
	} vcpus[MAX_CPUS];
} counters;

static uint64_t worked(void *unused, unsigned cpu)
{
	if (cpu >= (unsigned)qemu_plugin_num_vcpus())
		return 0;
	return qemu_plugin_u64_get(counters.instructions, cpu) + model_cycles(counters.model, cpu);
}

uint64_t guest_counter(unsigned cpu, uint64_t emulated, bool user)
{
	model_read_counter(counters.model, cpu);

	/* Under -icount the emulator has counted instructions and idle time already. */
	uint64_t reading = counters.threaded ? timeline_read(&counters.timeline, cpu, user)
					     : emulated + model_stalls(counters.model, cpu);

	/* A core counts a span whole even if a fault cuts it short, and the emulator does not. */
	if (!counters.threaded)
		reading = counters.latest = MAX(reading, counters.latest);
	if (counters.counts_instructions)
		counters.vcpus[cpu].unworked = reading - worked(NULL, cpu);
	return reading;
}

/* No plugin can ask QEMU for idle time, but Linux reads the counter whenever it wakes. */
uint64_t counters_now(unsigned cpu)
{
	return worked(NULL, cpu) + counters.vcpus[cpu].unworked;
}

uint64_t guest_cycles(unsigned cpu, uint64_t emulated)
{
	return counters.threaded ? worked(NULL, cpu) : emulated + model_stalls(counters.model, cpu);
}

/* Without -icount, the guest's timers tick once for each nanosecond of the host. */
static uint64_t timer_ticks(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static void on_idle(unsigned cpu, void *unused)
{
	timeline_sleep(&counters.timeline, cpu, timer_ticks());
}

static void on_resume(unsigned cpu, void *unused)
{
	timeline_wake(&counters.timeline, cpu, timer_ticks());
}

void counters_spin_in_kernel(unsigned cpu)
{
	timeline_spin(&counters.timeline, cpu);
}

void counters_start(struct model *model, qemu_plugin_u64 instructions)
{
	const struct config *config = model_config(model);

	counters.model = model;
	counters.threaded = config->cpus > 1;
	counters.counts_instructions = counters.threaded || config->dram.banks;
	counters.instructions = instructions;
	counters.timeline.cpus = config->cpus;
	counters.timeline.worked = worked;
}

void counters_subscribe(qemu_plugin_id_t id)
{
	if (!counters.threaded)
		return;
	qemu_plugin_register_vcpu_idle_cb(id, on_idle, NULL);
	qemu_plugin_register_vcpu_resume_cb(id, on_resume, NULL);
}

void counters_watch(struct qemu_plugin_tb *block)
{
	if (counters.counts_instructions)
		qemu_plugin_register_vcpu_tb_exec_inline_per_vcpu(block, QEMU_PLUGIN_INLINE_ADD_U64,
								  counters.instructions,
								  qemu_plugin_tb_n_insns(block));
}
