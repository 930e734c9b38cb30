// SPDX-License-Identifier: MIT
/*
 * Does a prefetcher learn while it is off? (Section 6.2 of the PreFence paper.) The victim trains
 * it while protected and triggers it afterwards; this maps which lines are then cached.
 *
 * Timing a line sets off the prefetchers too, and would spoil the rest of its page. So the victim
 * does the same in every page, and line N is timed in page N.
 */
#include <err.h>

#include "attack.h"
#include "reload.h"
#include "reset.h"
#include "shuffle.h"
#include "status.h"

#define LINES 32

static const char *pages;
static uint32_t order[LINES];

static void prepare(const struct target *target)
{
	uint64_t state = ~target->seed;

	if (target->bytes < LINES * PAGE_BYTES)
		errx(EXIT_UNSUPPORTED, "the victim's table has fewer than %d pages", LINES);
	pages = target->table;
	shuffle(order, LINES, &state);
}

static uint32_t reference(bool hit)
{
	return reset_reference(pages, hit);
}

static void reset(void)
{
	for (size_t page = 0; page < LINES; page++)
		reset_lines(pages + page * PAGE_BYTES, LINES * LINE_BYTES);
}

static void probe(uint32_t *observations)
{
	await_prefetches(SETTLE_STEPS);
	for (int at = 0; at < LINES; at++)
		observations[order[at]] = time_load(pages + order[at] * (PAGE_BYTES + LINE_BYTES));
}

int main(int argc, char **argv)
{
	static const char *const class_names[] = { "unstrided", "strided" };
	static const struct attack attack = {
		.classes = 2,
		.class_names = class_names,
		.channels = LINES,
		.channel_name = "line",
		.prepare = prepare,
		.reference = reference,
		.reset = reset,
		.probe = probe,
	};

	return attack_main(&attack, argc, argv);
}
