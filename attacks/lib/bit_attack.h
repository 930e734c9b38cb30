/* SPDX-License-Identifier: MIT */
/* An attack that reads a canary through the bit channel. It has only two things to define. */
#pragma once

#include "bit_channel.h"
#include "reset.h"

static void prepare(const struct target *target);
/* Transiently sends the canary's bit of that number. */
static void send(unsigned int bit);

static void probe(uint32_t *observations)
{
	send(0);
	bit_channel_probe(observations);
}

static void guess(void (*run_victim)(void), uint8_t *key)
{
	bit_channel_read_key(run_victim, send, key);
}

static inline int bit_attack_main(int argc, char **argv)
{
	static const char *const class_names[] = { "bit is 0", "bit is 1" };
	static const struct recovery recovery = { .keys = 8, .mask = 0xff, .guess = guess };
	static const struct attack attack = {
		.classes = 2,
		.class_names = class_names,
		.channels = 2,
		.channel_name = "line",
		.prepare = prepare,
		.reference = bit_channel_reference,
		.reset = bit_channel_reset,
		.probe = probe,
		.recovery = &recovery,
	};

	reset_choose(&argc, argv);
	return attack_main(&attack, argc, argv);
}
