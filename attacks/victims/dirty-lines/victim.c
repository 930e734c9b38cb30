// SPDX-License-Identifier: MIT
/* Both classes make as many loads and stores, and leave the same lines in the cache. */
#include <protect.h>
#include <stdlib.h>

#include "arch.h"
#include "stamps.h"
#include "victim.h"

/* A quarter of a 32 KiB cache, so that the switch itself evicts few of them. */
#define LINES 128

static _Alignas(PAGE_BYTES) volatile uint8_t lines[LINES][LINE_BYTES];

struct table victim_setup(void *shared)
{
	(void)shared;
	/* Unwritten pages are all one frame. */
	for (size_t line = 0; line < LINES; line++)
		lines[line][0] = line;
	protect_region((const void *)lines, sizeof(lines));
	/* An outer section for good, or a defense could move the dirty lines away. */
	protect_enter();
	atexit(protect_leave);
	return (struct table){ .offset = 0, .bytes = sizeof(struct stamps) };
}

uint64_t victim_run(void *shared, unsigned int secret)
{
	struct stamps *stamps = shared;
	size_t mask = -(size_t)(secret & 1);

	stamps->began = read_timer();
	/* Hides that the mask has only two values, or the compiler could branch on it. */
	asm("" : "+r"(mask));
	protect_enter();
	for (size_t line = 0; line < LINES; line++)
		(void)lines[line][0];
	for (size_t line = 0; line < LINES; line++)
		lines[line & mask][0] = line;
	protect_leave();
	fence();
	stamps->ended = read_timer();
	return mask;
}
