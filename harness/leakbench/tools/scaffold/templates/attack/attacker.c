// SPDX-License-Identifier: MIT
/* Four hooks of the trial loop, which plants the secret and runs the victim between the last two.
 */
#include "attack.h"
#include "reload.h"

static const char *watched;

static void prepare(const struct target *target)
{
	watched = target->table;
}

static uint32_t reference(bool hit)
{
	return time_staged_load(watched, hit);
}

static void reset(void)
{
	flush_range(watched, 1);
}

static void probe(uint32_t *observations)
{
	observations[0] = time_load(watched);
}

int main(int argc, char **argv)
{
	static const char *const class_names[] = { "class 0", "class 1" };
	static const struct attack attack = {
		.classes = 2, /* this and `channels` as in attack.yaml */
		.class_names = class_names,
		.channels = 1,
		.channel_name = "load",
		.prepare = prepare,
		.reference = reference,
		.reset = reset,
		.probe = probe,
	};

	return attack_main(&attack, argc, argv);
}
