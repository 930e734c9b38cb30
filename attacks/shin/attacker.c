// SPDX-License-Identifier: MIT
/*
 * The stride prefetcher as a side channel (Shin et al., 2018), reduced to one probe as in section
 * 6.3 of the PreFence paper. The victim never reads the line after its table. If that line is
 * cached once the victim has run, a prefetcher carried on a pattern in the secret lookups.
 */
#include <err.h>

#include "attack.h"
#include "reload.h"
#include "reset.h"
#include "status.h"

static const char *page;
static const char *after_table;

static void prepare(const struct target *target)
{
	const char *last = target->table + target->bytes - 1;

	page = last - (uintptr_t)last % PAGE_BYTES;
	after_table = last - (uintptr_t)last % LINE_BYTES + LINE_BYTES;
	if (after_table == page + PAGE_BYTES)
		errx(EXIT_UNSUPPORTED, "the victim's table ends its page, where prefetchers stop");
}

static uint32_t reference(bool hit)
{
	return reset_reference(after_table, hit);
}

/* The table goes too, for the prefetchers that learn only from misses. */
static void reset(void)
{
	reset_near(page, PAGE_BYTES);
	reset_lines(after_table, LINE_BYTES);
}

static void probe(uint32_t *observations)
{
	await_prefetches(SETTLE_STEPS);
	observations[0] = time_load(after_table);
}

int main(int argc, char **argv)
{
	static const char *const class_names[] = { "irregular", "regular" };
	static const struct attack attack = {
		.classes = 2,
		.class_names = class_names,
		.channels = 1,
		.channel_name = "after_table",
		.prepare = prepare,
		.reference = reference,
		.reset = reset,
		.probe = probe,
	};

	reset_choose(&argc, argv);
	return attack_main(&attack, argc, argv);
}
