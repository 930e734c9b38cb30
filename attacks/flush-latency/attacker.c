// SPDX-License-Identifier: MIT
/*
 * The cache-flush latency channel (Ge et al., 2019). A defense that flushes L1 at a switch has to
 * write the victim's dirty lines back, and whoever runs next waits for that. The victim's own time
 * is left out, so with no flush only the lines that the switch itself evicts can show.
 */
#include <err.h>

#include "arch.h"
#include "attack.h"
#include "stamps.h"
#include "status.h"

static const struct stamps *stamps;
static uint64_t left;

static void prepare(const struct target *target)
{
	if (target->bytes != sizeof(*stamps))
		errx(EXIT_UNSUPPORTED, "the victim's table is not the struct of stamps.h");
	stamps = (const struct stamps *)target->table;
}

static void reset(void)
{
	left = read_timer();
}

static void probe(uint32_t *observations)
{
	uint64_t back = read_timer();

	observations[0] = stamps->began - left;
	observations[1] = back - stamps->ended;
}

int main(int argc, char **argv)
{
	static const char *const class_names[] = { "one dirty line", "many dirty lines" };
	static const struct attack attack = {
		.classes = 2,
		.class_names = class_names,
		.channels = 2,
		.channel_name = "switch",
		/* No timer_open(): on Arm it gives a counter that stops while others run. */
		.unit = "ticks",
		.prepare = prepare,
		.reset = reset,
		.probe = probe,
	};

	return attack_main(&attack, argc, argv);
}
