// SPDX-License-Identifier: GPL-2.0-only
/* Unit tests of a model with two levels of cache and an SMS prefetcher. */
#include "model/sysreg.h"
#include "unit.h"

#define SMS_OF(bytes) ("sms:entries=2:generations=4:pc_bits=10:region_bytes=" #bytes)
#define REGION(n) ((uint64_t)(n) * 1024)
#define PC 0x400120

/* L1 has 256 sets, which 16 regions fill once. */
static struct config config = {
	.cpus = 2,
	.threads_per_core = 1,
	.l1d = { 32, 2, 4 },
	.llc = { 256, 16, 20 },
	.memory = { .latency = 200, .snoop = 30, .writeback = 5 },
	.parts[SMS] = SMS_OF(1024),
};

/* Lines 4, 1 and 7 of a region, of which only the first is loaded at @pc. */
static void train(uint64_t pc, unsigned region)
{
	model_load(model, 0, pc, REGION(region) + LINE(4));
	model_load(model, 0, 0, REGION(region) + LINE(1));
	model_load(model, 0, 4, REGION(region) + LINE(7));
}

#define TRAINED (1 << 1 | 1 << 4 | 1 << 7)

/* A bit for each line of the region that is in CPU 0's L1. */
static unsigned cached(unsigned region)
{
	unsigned lines = 0;

	for (unsigned line = 0; line < 16; line++)
		lines |= (level(REGION(region) + LINE(line)) == LEVEL_L1) << line;
	return lines;
}

static unsigned trigger(uint64_t pc, unsigned region, unsigned line)
{
	model_load(model, 0, pc, REGION(region) + LINE(line));
	return cached(region);
}

static void l1_sits_directly_on_the_llc(void)
{
	restart(&config);
	model_store(model, 0, 0);
	CHECK(latency(0, REGION(16)) == 200);
	CHECK(latency(0, REGION(32)) == 205);
	CHECK(latency(0, 0) == 20);
	model_store(model, 0, 0);
	CHECK(latency(1, 0) == 50);
	model_prefetch(model, 0, REGION(1), LEVEL_L2, false);
	CHECK(level(REGION(1)) == LEVEL_LLC);
}

static void sms_replays_a_pattern_in_another_region(void)
{
	restart(&config);
	train(PC, 0);
	CHECK(trigger(PC, 1, 4) == TRAINED);
	CHECK(trigger(PC, 2, 4) == TRAINED);
}

static void sms_replays_around_the_trigger_within_its_region(void)
{
	restart(&config);
	train(PC, 0);
	CHECK(trigger(PC, 2, 6) == TRAINED << 2);
	CHECK(trigger(PC, 4, 0) == TRAINED >> 4);
	CHECK(trigger(PC, 6, 15) == (1 << 12 | 1 << 15));
	CHECK(!cached(3) && !cached(7));
}

static void sms_records_nothing_beyond_a_region(void)
{
	restart(&config);
	model_load(model, 0, PC, LINE(15));
	model_load(model, 0, PC, LINE(16));
	CHECK(trigger(PC, 4, 4) == 1 << 4);
	config.parts[SMS] = SMS_OF(4096);
	restart(&config);
	model_load(model, 0, PC, LINE(15));
	model_load(model, 0, PC, LINE(16));
	CHECK(trigger(PC, 4, 4) == 3 << 4);
}

static void sms_knows_triggers_by_low_pc_bits(void)
{
	restart(&config);
	train(PC, 0);
	CHECK(trigger(PC ^ 1 << 10, 1, 4) == TRAINED);
	CHECK(trigger(PC ^ 1 << 9, 2, 4) == 1 << 4);
}

static void sms_replays_only_at_a_trigger(void)
{
	restart(&config);
	train(PC, 0);
	trigger(8, 1, 0);
	CHECK(trigger(PC, 1, 4) == (1 << 0 | 1 << 4));
}

static void sms_keeps_the_latest_pattern_of_loads(void)
{
	restart(&config);
	train(PC, 0);
	trigger(PC, 1, 4);
	model_store(model, 0, REGION(1) + LINE(9));
	trigger(0, 1, 5);
	CHECK(trigger(PC, 2, 4) == 3 << 4);
}

static void a_generation_ends_when_a_line_leaves(void)
{
	restart(&config);
	train(PC, 0);
	model_flush_line(model, 0, LINE(7), true);
	CHECK(trigger(PC, 0, 11) & 1 << 14);
	CHECK(trigger(PC, 1, 4) == TRAINED);
}

static void a_generation_ends_when_the_table_fills(void)
{
	for (unsigned others = 3; others <= 4; others++) {
		restart(&config);
		train(PC, 0);
		for (unsigned region = 1; region <= others; region++)
			trigger(8, region, 0);
		trigger(8, 0, 9);
		CHECK(trigger(PC, 9, 4) == (others == 3 ? TRAINED | 1 << 9 : TRAINED));
	}
}

static void sms_forgets_the_least_recently_used_pattern(void)
{
	restart(&config);
	train(PC, 0);
	train(PC + 4, 1);
	trigger(PC, 2, 4);
	train(PC + 8, 3);
	CHECK(trigger(PC, 4, 4) == TRAINED);
	CHECK(trigger(PC + 4, 5, 4) == 1 << 4);
}

static void sms_neither_learns_nor_forgets_while_off(void)
{
	struct sysregs own = {};

	restart(&config);
	train(PC, 0);
	sysreg_write(model, 0, &own, CPUACTLR_EL1, CPUACTLR_NO_DATA_PREFETCH);
	train(PC + 4, 1);
	CHECK(trigger(PC, 2, 4) == 1 << 4);
	CHECK(!model_disabled(model, 1));
	sysreg_write(model, 0, &own, CPUACTLR_EL1, 0);
	CHECK(trigger(PC + 4, 3, 4) == 1 << 4);
	CHECK(trigger(PC, 4, 4) == TRAINED);
}

static void each_core_has_its_own_sms(void)
{
	restart(&config);
	train(PC, 0);
	model_load(model, 1, PC, REGION(1) + LINE(4));
	CHECK(level(REGION(1) + LINE(7)) == LEVEL_MEMORY);
}

static const struct test tests[] = {
	TEST(l1_sits_directly_on_the_llc),
	TEST(sms_replays_a_pattern_in_another_region),
	TEST(sms_replays_around_the_trigger_within_its_region),
	TEST(sms_records_nothing_beyond_a_region),
	TEST(sms_knows_triggers_by_low_pc_bits),
	TEST(sms_replays_only_at_a_trigger),
	TEST(sms_keeps_the_latest_pattern_of_loads),
	TEST(a_generation_ends_when_a_line_leaves),
	TEST(a_generation_ends_when_the_table_fills),
	TEST(sms_forgets_the_least_recently_used_pattern),
	TEST(sms_neither_learns_nor_forgets_while_off),
	TEST(each_core_has_its_own_sms),
};

int main(int argc, char **argv)
{
	return run_test(tests, sizeof(tests) / sizeof(*tests), argc, argv);
}
