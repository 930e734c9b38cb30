// SPDX-License-Identifier: GPL-2.0-only
/* Unit tests of a model with three levels of cache and Intel's prefetchers, and of the timeline. */
#include "model/msr.h"
#include "model/noise.h"
#include "model/state.h"
#include "model/timeline.h"
#include "unit.h"

#define ALL_PREFETCHERS 0xf

/* CPUs 0 and 1 share a core. L1 has 8 sets, L2 16 and the LLC 32. */
static struct config config = {
	.cpus = 4,
	.threads_per_core = 2,
	.l1d = { 1, 2, 4 },
	.l2 = { 4, 4, 12 },
	.llc = { 16, 8, 40 },
	.memory = { .latency = 200, .snoop = 30, .writeback = 5 },
	.flush = { .latency = 100, .cached = 10, .l1d = 1000, .all = 9000 },
	.prefetch.shared_control = 1,
	.parts = { INTEL_PREFETCHERS },
};

static void start(unsigned prefetchers)
{
	restart(&config);
	for (unsigned cpu = 0; cpu < config.cpus; cpu++)
		model_disable(model, cpu, ALL_PREFETCHERS & ~prefetchers);
}

static uint64_t flush_cost(uint64_t address, bool evict)
{
	uint64_t before = model_stalls(model, 0);

	model_flush_line(model, 0, address, evict);
	return model_stalls(model, 0) - before;
}

static void walk(uint64_t pc, uint64_t from, int64_t stride, int count)
{
	for (int i = 0; i < count; i++)
		model_load(model, 0, pc, from + i * stride);
}

static void each_level_has_its_latency(void)
{
	start(0);
	CHECK(latency(0, 0) == 200);
	CHECK(latency(0, 63) == 4);
	walk(0, LINE(8), LINE(8), 2);
	CHECK(latency(0, 0) == 12);
	walk(0, LINE(16), LINE(16), 5);
	CHECK(latency(0, 0) == 40);
}

static void the_least_recently_used_line_goes(void)
{
	start(0);
	walk(0, 0, LINE(8), 2);
	latency(0, 0);
	latency(0, LINE(16));
	CHECK(level(0) == LEVEL_L1 && level(LINE(8)) == LEVEL_L2);
}

static void the_llc_includes_the_others(void)
{
	start(0);
	latency(2, 0);
	walk(0, LINE(32), LINE(32), 7);
	CHECK(model_level(model, 2, 0) == LEVEL_L1);
	latency(0, LINE(256));
	CHECK(model_level(model, 2, 0) == LEVEL_MEMORY);
}

static void a_dirty_line_is_written_back_once(void)
{
	start(0);
	model_store(model, 0, 0);
	latency(0, LINE(8));
	CHECK(latency(0, LINE(16)) == 205);
	CHECK(flush_cost(0, false) == 115 && level(0) == LEVEL_L2);
	CHECK(flush_cost(0, true) == 110 && level(0) == LEVEL_MEMORY);
	CHECK(flush_cost(0, true) == 100);
}

static void cores_are_coherent(void)
{
	start(0);
	model_store(model, 2, 0);
	CHECK(latency(3, 0) == 4);
	CHECK(latency(0, 0) == 70);
	CHECK(latency(2, 0) == 4);
	model_store(model, 2, 0);
	CHECK(level(0) == LEVEL_LLC);
}

static void bulk_flushes_pay_for_dirty_lines(void)
{
	start(0);
	model_store(model, 0, 0);
	latency(0, LINE(1));
	latency(2, LINE(2));
	msr_write(model, 1, MSR_FLUSH_CMD, 1);
	CHECK(model_stalls(model, 1) == 1005 && level(0) == LEVEL_L2 && level(LINE(1)) == LEVEL_L2);
	CHECK(model_level(model, 2, LINE(2)) == LEVEL_L1);
	model_flush_all(model, 3);
	CHECK(model_stalls(model, 3) == 9005 && model_level(model, 2, LINE(2)) == LEVEL_MEMORY);
}

static void stride_fires_at_the_third_load_both_ways(void)
{
	start(PREFETCH_STRIDE);
	walk(1, 0, LINE(5), 2);
	CHECK(level(LINE(10)) == LEVEL_MEMORY);
	walk(1, LINE(10), 0, 1);
	CHECK(level(LINE(15)) == LEVEL_L1 && level(LINE(20)) == LEVEL_MEMORY);
	walk(2, LINE(60), -(int64_t)LINE(7), 3);
	CHECK(level(LINE(39)) == LEVEL_L1);
}

static void stride_keeps_to_its_page_and_limit(void)
{
	config.parts[STRIDE] = "stride:entries=4:pc_bits=8:trigger=3:max_bytes=640";
	start(PREFETCH_STRIDE);
	walk(1, LINE(40), LINE(9), 3);
	walk(2, 0, LINE(11), 3);
	CHECK(level(LINE(67)) == LEVEL_MEMORY && level(LINE(33)) == LEVEL_MEMORY);
}

static void stride_knows_loads_by_low_pc_bits(void)
{
	start(PREFETCH_STRIDE);
	walk(0x110, 0, LINE(5), 2);
	walk(0x210, LINE(10), 0, 1);
	CHECK(level(LINE(15)) == LEVEL_L1);
	walk(0x211, LINE(15), 0, 1);
	CHECK(level(LINE(20)) == LEVEL_MEMORY);
}

static void stride_forgets_when_its_table_fills(void)
{
	start(PREFETCH_STRIDE);
	walk(1, 0, LINE(5), 2);
	for (int pc = 2; pc < 10; pc++)
		walk(pc, PAGE(1), 0, 1);
	walk(1, LINE(10), 0, 1);
	CHECK(level(LINE(15)) == LEVEL_MEMORY);
}

static void nothing_is_learnt_while_off(void)
{
	start(0);
	walk(1, 0, LINE(1), 5);
	model_disable(model, 0, PREFETCH_ADJACENT);
	walk(1, LINE(5), 0, 1);
	CHECK(level(LINE(6)) == LEVEL_MEMORY);
}

static void next_line_needs_an_ascent(void)
{
	start(PREFETCH_NEXT_LINE);
	walk(0, LINE(10) + 8, -8, 2);
	CHECK(level(LINE(11)) == LEVEL_MEMORY);
	walk(0, LINE(10) + 8, 0, 1);
	CHECK(level(LINE(11)) == LEVEL_L1);
	walk(0, LINE(63), 8, 2);
	CHECK(level(LINE(64)) == LEVEL_MEMORY);
}

static void adjacent_completes_the_pair(void)
{
	start(PREFETCH_ADJACENT);
	latency(0, LINE(11));
	CHECK(level(LINE(10)) == LEVEL_L2 && level(LINE(12)) == LEVEL_MEMORY);
}

static void the_streamer_runs_ahead_within_bounds(void)
{
	start(PREFETCH_STREAM);
	walk(0, 0, LINE(1), 3);
	CHECK(level(LINE(4)) == LEVEL_L2 && level(LINE(5)) == LEVEL_MEMORY);
	walk(0, LINE(3), LINE(1), 18);
	CHECK(level(LINE(26)) == LEVEL_L2 && level(LINE(27)) == LEVEL_MEMORY);
	walk(0, LINE(21), LINE(1), 43);
	CHECK(level(LINE(64)) == LEVEL_MEMORY);
}

static void control_is_shared_as_the_machine_says(void)
{
	for (unsigned shared = 0; shared < 2; shared++) {
		config.prefetch.shared_control = shared;
		start(ALL_PREFETCHERS);
		msr_write(model, 1, MSR_PREFETCH_CONTROL, 5);
		CHECK(model_disabled(model, 1) == 5 && model_disabled(model, 0) == 5 * shared);
		CHECK(model_disabled(model, 2) == 0);
	}
}

static uint64_t counter_noise(uint64_t seed, int misses)
{
	config.seed = seed;
	config.noise.counter = config.noise.memory = 1000;
	start(0);
	walk(0, 0, PAGE(1), misses);

	uint64_t before = model_stalls(model, 0);

	for (int i = 0; i < 100; i++)
		model_read_counter(model, 0);
	return model_stalls(model, 0) - before;
}

static void noise_follows_the_seed_alone(void)
{
	CHECK(counter_noise(1, 0) == counter_noise(1, 7));
	CHECK(counter_noise(1, 0) != counter_noise(2, 0));
}

static void random_traffic_keeps_the_invariants(void)
{
	struct hierarchy *caches;
	struct noise random = { 1 };

	start(0);
	caches = &model->caches;
	for (int step = 0; step < 200000; step++) {
		uint32_t line = noise_up_to(&random, 599), action = noise_up_to(&random, 9);

		if (action == 0)
			hierarchy_flush(caches, line, step & 1);
		else
			hierarchy_fetch(caches, step & 1, line, action == 1 ? LEVEL_L2 : LEVEL_L1,
					action > 6);
		line = noise_up_to(&random, 599);
		for (unsigned core = 0; core < 2; core++) {
			const struct slot *l1 = cache_find(&caches->core[core].l1, L1D, line);
			const struct slot *l2 = cache_find(&caches->core[core].l2, L2, line);

			CHECK(!(l1 || l2) || cache_find(&caches->llc, LLC, line));
			if ((l1 && l1->dirty) || (l2 && l2->dirty))
				CHECK(hierarchy_level(caches, !core, line) == LEVEL_LLC);
		}
	}
}

static void bad_parameters_are_refused(void)
{
	CHECK(config_set(&config, "l2.ways=3") && config.l2.ways == 3);
	CHECK(!model_new(&config));
	CHECK(!config_set(&config, "l2.way=4") && !config_set(&config, "l2.ways=four"));
}

static uint64_t cycles[2];

static uint64_t worked(void *context, unsigned cpu)
{
	return cycles[cpu];
}

static void a_cpu_that_is_behind_jumps(void)
{
	struct timeline timeline = { .cpus = 2, .worked = worked };

	cycles[0] = 500;
	CHECK(timeline_read(&timeline, 0, false) == 500 &&
	      timeline_read(&timeline, 1, true) == 500);
	cycles[1] += 7;
	CHECK(timeline_read(&timeline, 1, true) == 507);
}

static void a_tick_elsewhere_spares_a_timed_window(void)
{
	struct timeline timeline = { .cpus = 2, .worked = worked };

	CHECK(timeline_read(&timeline, 0, true) == 0);
	cycles[0] = 10;
	cycles[1] = 5 * TIMED_WINDOW;
	CHECK(timeline_read(&timeline, 1, false) == 10);
	cycles[0] = 30;
	CHECK(timeline_read(&timeline, 0, true) == 30);
	cycles[0] += TIMED_WINDOW;
	CHECK(timeline_read(&timeline, 1, false) == 5 * TIMED_WINDOW);
}

static void a_stopped_cpu_does_not_freeze_the_kernels_time(void)
{
	struct timeline timeline = { .cpus = 2, .worked = worked };

	CHECK(timeline_read(&timeline, 0, true) == 0);
	timeline_spin(&timeline, 0);
	cycles[1] = 200;
	CHECK(timeline_read(&timeline, 1, false) == 200);
}

static void idle_time_counts_when_all_sleep(void)
{
	struct timeline timeline = { .cpus = 2, .worked = worked, .awake = 3 };

	timeline_sleep(&timeline, 0, 1000);
	cycles[1] = 40;
	timeline_sleep(&timeline, 1, 5000);
	timeline_wake(&timeline, 0, 5300);
	timeline_wake(&timeline, 1, 9000);
	CHECK(timeline_read(&timeline, 1, false) == 340);
}

static const struct test tests[] = {
	TEST(each_level_has_its_latency),
	TEST(the_least_recently_used_line_goes),
	TEST(the_llc_includes_the_others),
	TEST(a_dirty_line_is_written_back_once),
	TEST(cores_are_coherent),
	TEST(bulk_flushes_pay_for_dirty_lines),
	TEST(stride_fires_at_the_third_load_both_ways),
	TEST(stride_keeps_to_its_page_and_limit),
	TEST(stride_knows_loads_by_low_pc_bits),
	TEST(stride_forgets_when_its_table_fills),
	TEST(nothing_is_learnt_while_off),
	TEST(next_line_needs_an_ascent),
	TEST(adjacent_completes_the_pair),
	TEST(the_streamer_runs_ahead_within_bounds),
	TEST(control_is_shared_as_the_machine_says),
	TEST(noise_follows_the_seed_alone),
	TEST(random_traffic_keeps_the_invariants),
	TEST(bad_parameters_are_refused),
	TEST(a_cpu_that_is_behind_jumps),
	TEST(a_tick_elsewhere_spares_a_timed_window),
	TEST(a_stopped_cpu_does_not_freeze_the_kernels_time),
	TEST(idle_time_counts_when_all_sleep),
};

int main(int argc, char **argv)
{
	return run_test(tests, sizeof(tests) / sizeof(*tests), argc, argv);
}
