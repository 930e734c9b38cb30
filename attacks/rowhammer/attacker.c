// SPDX-License-Identifier: MIT
/*
 * Rowhammer (Kim et al., 2014), double-sided (Seaborn and Dullien, 2015). Opening a DRAM row drains
 * a little charge from its neighbours, and doing so often enough between two refreshes flips bits.
 *
 * A trial hammers one huge page of our own, and counts the flips in that page.
 */
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "arch.h"
#include "banks.h"
#include "calibrate.h"
#include "clock.h"
#include "cpu.h"
#include "options.h"
#include "reload.h"
#include "shuffle.h"
#include "status.h"

/* Trials that share one bank search and one eviction of the caches. */
#define BATCH 32
/* Two refresh periods hold a whole one, wherever they start. */
#define HAMMER_MILLISECONDS 128
#define ROUNDS_PER_CLOCK_READ 256
#define SEARCHES 2
/* Two aggressors, and the row between them. */
#define FEWEST_ROWS 3
#define MOST_AGGRESSORS 8

struct trial {
	uint64_t pattern;
	uint64_t loads;
	uint64_t flips;
	unsigned int aggressors;
	bool blind;
};

static uint64_t state;

static size_t random_page(void)
{
	return next_random(&state) % REGION_PAGES * PAGE_BYTES;
}

/* A bank is picked by XORs of address bits, so offsets that share one do so in every region. */
static unsigned int pick_aggressors(const char *region, const struct bank *bank, const char **lines)
{
	/* The outermost rows border on memory that is not ours: spare them if there are others. */
	unsigned int margin = bank->rows >= FEWEST_ROWS + 2, first;

	first = margin + next_random(&state) % (bank->rows - 2 - 2 * margin);
	lines[0] = region + bank->offsets[first];
	lines[1] = region + bank->offsets[first + 2];
	return 2;
}

/*
 * Without a bank: more pages are likelier to have two in one bank, but fewer are each opened more
 * often. Which is better depends on the memory, so trials take 2, 4 and 8 in turn.
 */
static unsigned int guess_aggressors(const char *region, size_t turn, const char **lines)
{
	unsigned int count = 2 << turn % 3;

	for (unsigned int line = 0; line < count; line++)
		lines[line] = region + REGION_BYTES / 4 + random_page() % (REGION_BYTES / 2);
	return count;
}

/* For a time and not a count: only the rate matters to DRAM, and a defense may slow each round. */
static void hammer(const char *region, const struct bank *bank, size_t turn, struct trial *trial)
{
	const char *lines[MOST_AGGRESSORS];
	double end = nanoseconds() + HAMMER_MILLISECONDS * 1e6;

	trial->blind = bank->rows < FEWEST_ROWS;
	trial->aggressors = trial->blind ? guess_aggressors(region, turn, lines)
					 : pick_aggressors(region, bank, lines);
	do {
		for (int round = 0; round < ROUNDS_PER_CLOCK_READ; round++)
			load_and_flush(lines, trial->aggressors);
		trial->loads += (uint64_t)ROUNDS_PER_CLOCK_READ * trial->aggressors;
	} while (nanoseconds() < end);
}

static void run_batch(char *buffer, struct trial *trials, size_t count)
{
	struct bank bank = { 0 };

	for (int search = 0; search < SEARCHES && bank.rows < FEWEST_ROWS; search++)
		find_bank(buffer, random_page(), &bank);
	for (size_t at = 0; at < count; at++) {
		/* Random, because some cells can only fall from 1 and others only rise from 0. */
		trials[at].pattern = next_random(&state);
		region_fill(buffer + at * REGION_BYTES, trials[at].pattern);
	}
	/* A cached copy would hide a flip, or overwrite it. */
	buffer_evict();
	for (size_t at = 0; at < count; at++)
		hammer(buffer + at * REGION_BYTES, &bank, at, &trials[at]);
	for (size_t at = 0; at < count; at++)
		trials[at].flips = region_flips(buffer + at * REGION_BYTES, trials[at].pattern);
}

static uint32_t reference(bool hit)
{
	return time_staged_load((const char *)&state, hit);
}

static void print_trials(const struct trial *trials, size_t count)
{
	size_t blind = 0;

	for (size_t at = 0; at < count; at++)
		blind += trials[at].blind;
	/* Without a flush that works, no load reached DRAM. */
	printf("# calibration=%s\n",
	       calibrate(&(struct attack){ .reference = reference }, 0).failed ? "failed" : "ok");
	printf("# hammer_ms=%d\n# bank_search=%s\n", HAMMER_MILLISECONDS, blind ? "failed" : "ok");
	if (blind)
		printf("# caveat=timing showed no DRAM banks, so %zu of %zu trials hammered random "
		       "pages, which is a weaker attack\n",
		       blind, count);
	printf("trial,events,aggressors,loads\n");
	for (size_t at = 0; at < count; at++)
		printf("%zu,%" PRIu64 ",%u,%" PRIu64 "\n", at, trials[at].flips,
		       trials[at].aggressors, trials[at].loads);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the trials");
}

int main(int argc, char **argv)
{
	struct options options = parse_options(argc, argv);
	int cpu = options.cpu < 0 ? last_allowed_cpu() : options.cpu;
	struct trial *trials;
	char *buffer;

	if (options.keys || options.scope != SAME_PROCESS)
		errx(EXIT_USAGE, "there is no victim, so --keys and --scope do not apply");
	trials = calloc(options.trials, sizeof(*trials));
	if (!trials)
		err(EXIT_FAILURE, "cannot hold the trials; ask for fewer");
	pin_to(cpu);
	timer_open();
	state = options.seed;
	buffer = buffer_open(options.trials < BATCH ? options.trials : BATCH);
	for (size_t done = 0; done < options.trials; done += BATCH)
		run_batch(buffer, &trials[done],
			  options.trials - done < BATCH ? options.trials - done : BATCH);
	printf("# cpu=%d\n# seed=%" PRIu64 "\n", cpu, options.seed);
	print_trials(trials, options.trials);
	free(trials);
	return EXIT_SUCCESS;
}
