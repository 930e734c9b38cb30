// SPDX-License-Identifier: MIT
/*
 * Flush+Reload (Yarom and Falkner, 2014). Flush a line that is shared with the victim, let the
 * victim run, and time a load from the line: it is fast only if the victim read it.
 *
 * This watches one line, the first of the victim's table. With `--reset evict` it is Evict+Reload
 * (Gruss, Spreitzer and Mangard, 2015), which executes no flush instruction.
 */
#include "attack.h"
#include "reload.h"
#include "reset.h"

static const char *watched;

static void prepare(const struct target *target)
{
	watched = target->table;
}

static uint32_t reference(bool hit)
{
	return reset_reference(watched, hit);
}

static void reset(void)
{
	reset_lines(watched, LINE_BYTES);
}

static void probe(uint32_t *observations)
{
	observations[0] = time_load(watched);
}

int main(int argc, char **argv)
{
	static const char *const class_names[] = { "watched line", "other line" };
	static const struct attack attack = {
		.classes = 2,
		.class_names = class_names,
		.channels = 1,
		.channel_name = "reload",
		.prepare = prepare,
		.reference = reference,
		.reset = reset,
		.probe = probe,
	};

	reset_choose(&argc, argv);
	return attack_main(&attack, argc, argv);
}
