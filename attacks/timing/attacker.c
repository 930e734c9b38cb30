// SPDX-License-Identifier: MIT
/* The time of a call as a channel (Kocher, 1996), with the caches as the last call left them. */
#include "arch.h"
#include "attack.h"

static uint64_t start;

static void prepare(const struct target *target)
{
	(void)target;
}

static void reset(void)
{
	/* The secret's own stores end before the clock starts. */
	fence();
	start = read_timer();
}

static void probe(uint32_t *observations)
{
	uint64_t taken = read_timer() - start;

	observations[0] = taken < UINT32_MAX ? taken : UINT32_MAX;
}

int main(int argc, char **argv)
{
	const struct attack attack = {
		.classes = 2,
		.channels = 1,
		.channel_name = "call",
		.unit = timer_open(),
		.prepare = prepare,
		.reset = reset,
		.probe = probe,
	};

	return attack_main(&attack, argc, argv);
}
