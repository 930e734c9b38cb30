// SPDX-License-Identifier: GPL-2.0-only
/* The tuned model against the plain one, on random traces through random small machines. */
#include "model/noise.h"
#include "reference.h"
#include "unit.h"

#define MACHINES 24
#define STEPS 12000
#define WALKERS 6
#define SPAN PAGE(12)

static struct noise chance = { 1 };

static uint64_t below(uint64_t limit)
{
	return noise_up_to(&chance, limit - 1);
}

static struct config random_machine(unsigned cpus, unsigned threads_per_core)
{
	return (struct config){
		.cpus = cpus,
		.threads_per_core = threads_per_core,
		.l1d = { 1u << below(2), 1u << below(4), 4 },
		.l2 = { 3, 3u << below(2), 12 },
		.llc = { 8u << below(2), 4u << below(3), 40 },
		.memory = { .latency = 200, .snoop = 30, .writeback = 5 },
		.flush = { .latency = 100, .cached = 10 },
		.prefetch.shared_control = 1,
		.parts = { [NEXT_LINE] = "next-line", [ADJACENT] = "adjacent" },
	};
}

static void fit_random_prefetchers(struct config *config)
{
	static char stride[128], stream[128];
	struct stride_config *one = &plain.stride;
	struct stream_config *two = &plain.stream;

	*one = (struct stride_config){ 1 + below(8), 2 + below(3), 2 + below(3), 256u << below(4) };
	*two = (struct stream_config){ 1 + below(6), 2 + below(3), 1 + below(5), 1 + below(4),
				       1 + below(12) };
	snprintf(stride, sizeof(stride), "stride:entries=%lu:pc_bits=%lu:trigger=%lu:max_bytes=%lu",
		 one->entries, one->pc_bits, one->trigger, one->max_bytes);
	snprintf(stream, sizeof(stream),
		 "stream:entries=%lu:trigger=%lu:window=%lu:degree=%lu:distance=%lu", two->entries,
		 two->trigger, two->window, two->degree, two->distance);
	config->parts[STRIDE] = stride;
	config->parts[STREAM] = stream;
}

/* A load that mostly keeps its stride, so that prefetchers have something to learn. */
struct walker {
	uint64_t pc, address, stride;
};

static void take_a_step(struct walker *walker, unsigned cpu)
{
	static const int64_t strides[] = { 0, 8, -8, 64, -64, 128, 192, -320, 1024, 2112 };
	struct plain_core *core = &plain.cores[cpu / plain.config.threads_per_core];
	uint64_t before = model_stalls(model, cpu), kind = below(100), stall = 0;

	if (!below(12))
		*walker = (struct walker){ below(32), below(SPAN), strides[below(10)] };
	walker->address = (walker->address + walker->stride) % SPAN;
	if (kind < 70) {
		model_load(model, cpu, walker->pc, walker->address);
		stall = plain_load(core, walker->pc, walker->address) - 1;
	} else if (kind < 94) {
		model_store(model, cpu, walker->address);
		stall = into_l1(core, walker->address / LINE_BYTES, true) -
			plain.config.l1d.latency;
	} else if (kind < 99) {
		model_flush_line(model, cpu, walker->address, true);
		stall = plain_flush(walker->address / LINE_BYTES);
	} else {
		core->off = below(2) * below(16);
		model_disable(model, cpu, core->off);
	}
	CHECK(model_stalls(model, cpu) - before == stall);
	for (uint64_t address = 0; kind == 99 && address < SPAN; address += LINE_BYTES)
		CHECK(model_level(model, cpu, address) == plain_level(core, address / LINE_BYTES));
}

static void agree(unsigned cpus, unsigned threads_per_core)
{
	for (int machine = 0; machine < MACHINES; machine++) {
		struct walker walkers[WALKERS] = {};

		memset(&plain, 0, sizeof(plain));
		plain.config = random_machine(cpus, threads_per_core);
		fit_random_prefetchers(&plain.config);
		restart(&plain.config);
		CHECK(latency(0, 0) == plain_load(plain.cores, 0, 0));
		for (unsigned step = 0, at = 0; step < STEPS; step++) {
			at = below(3) ? at : below(WALKERS);
			take_a_step(&walkers[at], at % cpus);
		}
	}
}

static void one_cpu_agrees_with_the_plain_model(void)
{
	agree(1, 2);
}

static void three_cores_agree_with_the_plain_model(void)
{
	agree(3, 1);
}

static void siblings_agree_with_the_plain_model(void)
{
	agree(4, 2);
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {
		TEST(one_cpu_agrees_with_the_plain_model),
		TEST(three_cores_agree_with_the_plain_model),
		TEST(siblings_agree_with_the_plain_model),
	};

	return run_test(tests, sizeof(tests) / sizeof(*tests), argc, argv);
}
