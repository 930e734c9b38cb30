// SPDX-License-Identifier: GPL-2.0-only
/* Unit tests of FASe, and of an L1D that sits directly on memory. */
#include "unit.h"

#define CSR_SCF 0x8c0
#define SCFLUSH 0xb
#define LINES 512
#define VISIT 3
#define FLUSH_WRITEBACK 40
#define WALK ((uint64_t)LINES * VISIT)

enum fase_mode {
	FASE_NAIVE,
	FASE_LLSF,
	FASE_CLSF,
};

enum {
	OLD_CLEAN,
	OLD_DIRTY,
	NEW_CLEAN,
	NEW_DIRTY,
	KINDS
};

#define NEW (1 << NEW_CLEAN | 1 << NEW_DIRTY)
#define ALL (1 << OLD_CLEAN | 1 << OLD_DIRTY | NEW)

/* L1 has 64 sets, which a page fills once. */
static struct config config = {
	.cpus = 1,
	.threads_per_core = 1,
	.l1d = { 32, 8, 2 },
	.memory = { .latency = 50, .writeback = 8 },
	.parts[FASE] = "fase:visit=3:writeback=40",
};

static uint64_t flush(enum fase_mode mode)
{
	uint64_t before = model_stalls(model, 0);

	CHECK(model_part_instruction(model, 0, SCFLUSH | mode << 20, true));
	return model_stalls(model, 0) - before;
}

/* A line of each kind, in the first way of the set with that number. */
static void prepare(bool scf)
{
	restart(&config);
	latency(0, LINE(OLD_CLEAN));
	model_store(model, 0, LINE(OLD_DIRTY));
	flush(FASE_LLSF);
	model_part_write(model, 0, CSR_SCF, scf);
	latency(0, LINE(NEW_CLEAN));
	model_part_write(model, 0, CSR_SCF, false);
	model_store(model, 0, LINE(NEW_DIRTY));
}

/* A bit for each kind that is still cached. */
static unsigned survivors(void)
{
	unsigned kinds = 0;

	for (unsigned kind = 0; kind < KINDS; kind++)
		kinds |= (model_l1_slot(model, 0, kind, 0).line == kind) << kind;
	return kinds;
}

static void without_an_llc_a_miss_goes_to_memory(void)
{
	restart(&config);
	model_store(model, 0, 0);
	CHECK(latency(0, 0) == 2);
	for (unsigned way = 1; way < 8; way++)
		CHECK(latency(0, PAGE(way)) == 50);
	CHECK(latency(0, PAGE(8)) == 58);
	CHECK(latency(0, 0) == 50);
}

static void without_an_llc_the_other_flushes_reach_l1(void)
{
	prepare(false);
	model_flush_line(model, 0, LINE(NEW_DIRTY), true);
	CHECK(level(LINE(NEW_DIRTY)) == LEVEL_MEMORY && level(LINE(NEW_CLEAN)) == LEVEL_L1);
	model_flush_all(model, 0);
	CHECK(!survivors());
}

static void without_an_llc_there_is_one_cpu(void)
{
	config.cpus = 2;
	CHECK(!model_new(&config));
}

static void a_naive_flush_empties_l1(void)
{
	prepare(true);
	CHECK(flush(FASE_NAIVE) == WALK + FLUSH_WRITEBACK + FLUSH_WRITEBACK);
	CHECK(!survivors());
}

static void llsf_keeps_a_line_for_one_flush(void)
{
	prepare(false);
	CHECK(flush(FASE_LLSF) == WALK + FLUSH_WRITEBACK);
	CHECK(survivors() == NEW);
	CHECK(model_l1_slot(model, 0, NEW_DIRTY, 0).dirty);
	CHECK(flush(FASE_LLSF) == WALK + FLUSH_WRITEBACK);
	CHECK(!survivors());
}

static void a_hit_sets_the_state_bit(void)
{
	prepare(false);
	CHECK(latency(0, LINE(OLD_CLEAN)) == 2);
	model_store(model, 0, LINE(OLD_DIRTY));
	CHECK(flush(FASE_LLSF) == WALK);
	CHECK(survivors() == ALL);
}

static void clsf_is_llsf_after_a_critical_access(void)
{
	prepare(true);
	CHECK(flush(FASE_CLSF) == WALK + FLUSH_WRITEBACK);
	CHECK(survivors() == NEW);
	CHECK(flush(FASE_CLSF) == 0);
}

static void clsf_is_otherwise_dropped(void)
{
	prepare(false);
	model_part_write(model, 0, CSR_SCF, true);
	CHECK(flush(FASE_CLSF) == 0);
	CHECK(survivors() == ALL);
	model_store(model, 0, LINE(OLD_DIRTY));
	CHECK(flush(FASE_CLSF) == WALK + FLUSH_WRITEBACK);
	CHECK(survivors() == 1 << OLD_DIRTY);
}

static const struct test tests[] = {
	TEST(without_an_llc_a_miss_goes_to_memory), TEST(without_an_llc_the_other_flushes_reach_l1),
	TEST(without_an_llc_there_is_one_cpu),	    TEST(a_naive_flush_empties_l1),
	TEST(llsf_keeps_a_line_for_one_flush),	    TEST(a_hit_sets_the_state_bit),
	TEST(clsf_is_llsf_after_a_critical_access), TEST(clsf_is_otherwise_dropped),
};

int main(int argc, char **argv)
{
	return run_test(tests, sizeof(tests) / sizeof(*tests), argc, argv);
}
