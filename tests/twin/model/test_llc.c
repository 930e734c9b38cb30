// SPDX-License-Identifier: GPL-2.0-only
/* Unit tests of the LLC's slices, of CAT and of instruction fetch. */
#include "model/cpuid.h"
#include "model/msr.h"
#include "unit.h"

#define ALL_PREFETCHERS 0xf
#define MSR_PQR_ASSOC 0xc8f
#define MSR_L3_MASK 0xc90
#define WAYS 8
#define OTHER_CORE 2
/* The hash stops at address bit 15, so lines this far apart share their slice and set. */
#define RIVAL(n) ((uint64_t)(n) << 16)

/* CPUs 0 and 1 share a core. Each L1 has 8 sets, L2 16, and the LLC 4 slices of 16. */
static struct config config = {
	.cpus = 4,
	.threads_per_core = 2,
	.l1i = { 1, 2 },
	.l1d = { 1, 2, 4 },
	.l2 = { 4, 4, 12 },
	.llc = { 32, WAYS, 40 },
	.memory = { .latency = 200, .snoop = 30, .writeback = 5 },
	.prefetch.shared_control = 1,
	.parts = { INTEL_PREFETCHERS, [SOCKET_llc_index] = "sliced:bit0=0x5440:bit1=0xa880:bit2=0",
		   [CAT] = "cat:classes=4:min_ways=2" },
};

static void start(unsigned prefetchers)
{
	restart(&config);
	for (unsigned cpu = 0; cpu < config.cpus; cpu++)
		model_disable(model, cpu, ALL_PREFETCHERS & ~prefetchers);
}

static void confine(unsigned cpu, uint64_t class, uint64_t ways)
{
	msr_write(model, cpu, MSR_L3_MASK + class, ways);
	msr_write(model, cpu, MSR_PQR_ASSOC, class << 32);
}

static uint64_t read_back(unsigned cpu, uint32_t number)
{
	uint64_t value;

	CHECK(msr_read(model, cpu, number, &value));
	return value;
}

static void load_rivals(unsigned cpu, uint64_t address, unsigned count)
{
	for (unsigned i = 1; i <= count; i++)
		latency(cpu, address + RIVAL(i));
}

static uint64_t fetch_stall(unsigned cpu, uint64_t address)
{
	uint64_t before = model_stalls(model, cpu);

	model_execute(model, cpu, address);
	return model_stalls(model, cpu) - before;
}

static void lines_conflict_only_within_their_slice(void)
{
	for (uint64_t address = 0; address < RIVAL(1); address += LINE(16)) {
		bool same_slice = !__builtin_parityll(address & 0x5440) &&
				  !__builtin_parityll(address & 0xa880);

		start(0);
		latency(0, 0);
		load_rivals(OTHER_CORE, address, WAYS);
		CHECK(level(0) == (same_slice ? LEVEL_MEMORY : LEVEL_L1));
	}
}

static void the_slices_together_hold_the_whole_size(void)
{
	uint64_t size = config.llc.size_kib * 1024;

	start(0);
	for (uint64_t address = 0; address < size; address += LINE_BYTES)
		latency(OTHER_CORE, address);
	for (uint64_t address = 0; address < size; address += LINE_BYTES)
		CHECK(level(address) == LEVEL_LLC);
	model_flush_all(model, 0);
	for (uint64_t address = 0; address < size; address += LINE_BYTES)
		CHECK(level(address) == LEVEL_MEMORY);
}

static void masks_are_shared_and_classes_are_not(void)
{
	start(0);
	CHECK(read_back(0, MSR_L3_MASK + 3) == 0xff);
	confine(0, 3, 0x3c);
	CHECK(read_back(OTHER_CORE, MSR_L3_MASK + 3) == 0x3c && read_back(0, MSR_L3_MASK) == 0xff);
	CHECK(read_back(0, MSR_PQR_ASSOC) == 3ull << 32 && read_back(1, MSR_PQR_ASSOC) == 0);
}

static void invalid_masks_and_classes_are_dropped(void)
{
	static const uint64_t masks[] = { 0, 0x10, 0x33, 0x180, UINT64_MAX };
	uint64_t value;

	start(0);
	for (size_t i = 0; i < sizeof(masks) / sizeof(*masks); i++) {
		msr_write(model, 0, MSR_L3_MASK, masks[i]);
		CHECK(read_back(0, MSR_L3_MASK) == 0xff);
	}
	confine(0, 4, 0x3);
	CHECK(read_back(0, MSR_PQR_ASSOC) == 0 && !msr_read(model, 0, MSR_L3_MASK + 4, &value));
}

static void a_machine_without_cat_has_no_such_registers(void)
{
	uint64_t value;

	config.parts[CAT] = NULL;
	start(0);
	confine(0, 0, 0x3);
	CHECK(!msr_read(model, 0, MSR_L3_MASK, &value) &&
	      !msr_read(model, 0, MSR_PQR_ASSOC, &value));
	latency(0, 0);
	load_rivals(0, 0, WAYS - 1);
	CHECK(level(0) != LEVEL_MEMORY);
}

static void a_class_evicts_its_own_lines_though_other_ways_are_empty(void)
{
	start(0);
	confine(0, 1, 0x18);
	latency(0, 0);
	load_rivals(0, 0, 2);
	CHECK(level(0) == LEVEL_MEMORY && level(RIVAL(1)) != LEVEL_MEMORY);
}

static void an_empty_way_in_the_mask_fills_first(void)
{
	start(0);
	confine(0, 1, 0x18);
	load_rivals(0, 0, 2);
	model_flush_line(model, 0, RIVAL(2), true);
	latency(0, 0);
	CHECK(level(RIVAL(1)) != LEVEL_MEMORY);
}

static void a_hit_ignores_the_mask_and_moves_nothing(void)
{
	start(0);
	confine(0, 1, 0x03);
	confine(OTHER_CORE, 2, 0xfc);
	latency(0, 0);
	CHECK(latency(OTHER_CORE, 0) == 40);
	load_rivals(OTHER_CORE, 0, 4 * WAYS);
	CHECK(level(0) == LEVEL_L1);
}

static void no_kind_of_fill_leaves_the_mask(void)
{
	start(ALL_PREFETCHERS);
	confine(0, 1, 0x03);
	confine(OTHER_CORE, 2, 0xfc);
	for (unsigned line = 0; line < PAGE_LINES; line++)
		latency(0, LINE(line));
	for (unsigned i = 1; i <= 10 * WAYS; i += 5) {
		for (unsigned line = 0; line < PAGE_LINES / 2; line++) {
			latency(OTHER_CORE, RIVAL(i) + LINE(line));
			model_store(model, OTHER_CORE, RIVAL(i + 1) + LINE(line));
			model_execute(model, OTHER_CORE, RIVAL(i + 2) + LINE(line));
			model_load_transient(model, OTHER_CORE, RIVAL(i + 3) + LINE(line));
			model_prefetch(model, OTHER_CORE, RIVAL(i + 4) + LINE(line), LEVEL_L2,
				       false);
		}
		/* Only a prefetcher went this far. */
		CHECK(level(RIVAL(i) + LINE(PAGE_LINES / 2)) == LEVEL_LLC);
	}
	for (unsigned line = 0; line < PAGE_LINES; line++)
		CHECK(level(LINE(line)) != LEVEL_MEMORY);
}

static void code_has_its_own_l1_and_shares_the_rest(void)
{
	start(0);
	CHECK(fetch_stall(0, 0) == 196 && fetch_stall(1, 63) == 0 && level(0) == LEVEL_L2);
	CHECK(fetch_stall(OTHER_CORE, 0) == 36);
	fetch_stall(0, LINE(8));
	CHECK(fetch_stall(0, 0) == 0);
	fetch_stall(0, LINE(16));
	CHECK(fetch_stall(0, 0) == 0 && fetch_stall(0, LINE(8)) == 8);
}

static void the_line_being_run_is_back_invalidated(void)
{
	start(0);
	fetch_stall(0, 0);
	load_rivals(OTHER_CORE, 0, WAYS);
	CHECK(fetch_stall(0, 0) == 196);
	model_flush_line(model, OTHER_CORE, 0, true);
	CHECK(fetch_stall(0, 0) == 196);
	model_flush_l1(model, 0);
	CHECK(fetch_stall(0, 0) == 0);
}

static void a_store_removes_code_from_every_l1i(void)
{
	start(0);
	fetch_stall(0, 0);
	for (int round = 0; round < 2; round++) {
		model_store(model, 0, 0);
		CHECK(fetch_stall(0, 0) == 13);
	}
	model_store(model, OTHER_CORE, 0);
	CHECK(fetch_stall(0, 0) == 66);
}

static void code_trains_only_the_prefetchers_of_l2(void)
{
	start(PREFETCH_ADJACENT);
	fetch_stall(0, 0);
	CHECK(level(LINE(1)) == LEVEL_L2);
	start(PREFETCH_NEXT_LINE | PREFETCH_STRIDE);
	for (unsigned line = 0; line < 4; line++)
		fetch_stall(0, LINE(line));
	CHECK(level(LINE(4)) == LEVEL_MEMORY);
}

static void cpuid_describes_the_l1i_and_a_hashed_inclusive_llc(void)
{
	struct cpuid l1i = {}, llc = {};

	start(0);
	cpuid_amend(model_config(model), 4, 1, &l1i);
	cpuid_amend(model_config(model), 4, 3, &llc);
	CHECK((l1i.eax & 0xff) == 0x22 && l1i.ebx >> 22 == 1 && l1i.ecx == 7);
	CHECK(llc.ebx >> 22 == WAYS - 1 && llc.ecx == 63 && llc.edx == 6);
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {
		TEST(lines_conflict_only_within_their_slice),
		TEST(the_slices_together_hold_the_whole_size),
		TEST(masks_are_shared_and_classes_are_not),
		TEST(invalid_masks_and_classes_are_dropped),
		TEST(a_machine_without_cat_has_no_such_registers),
		TEST(a_class_evicts_its_own_lines_though_other_ways_are_empty),
		TEST(an_empty_way_in_the_mask_fills_first),
		TEST(a_hit_ignores_the_mask_and_moves_nothing),
		TEST(no_kind_of_fill_leaves_the_mask),
		TEST(code_has_its_own_l1_and_shares_the_rest),
		TEST(the_line_being_run_is_back_invalidated),
		TEST(a_store_removes_code_from_every_l1i),
		TEST(code_trains_only_the_prefetchers_of_l2),
		TEST(cpuid_describes_the_l1i_and_a_hashed_inclusive_llc),
	};

	return run_test(tests, sizeof(tests) / sizeof(*tests), argc, argv);
}
