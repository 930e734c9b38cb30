// SPDX-License-Identifier: MIT
/*
 * Lines that share a cache set share their offset in the page, whatever the geometry. So reading
 * that offset in enough pages fills the line's set, along with some others (Gruss, Spreitzer and
 * Mangard, 2015).
 */
#include "reset.h"

#include "options.h"
#include "reload.h"

/* Twice the lines that an L2 of 2 MiB holds for one offset. A large LLC keeps the line. */
#define PAGES 1024

static _Alignas(PAGE_BYTES) volatile char pages[PAGES][PAGE_BYTES];
static bool evicting;

bool reset_choose(int *argc, char **argv)
{
	static const char *const resets[] = { "flush", "evict", NULL };

	evicting = take_choice(argc, argv, "--reset", resets);
	/* Unwritten pages are all one frame, and equal ones may be merged by a hypervisor. */
	for (unsigned int page = 0; evicting && page < PAGES; page++) {
		pages[page][0] = (char)page;
		pages[page][1] = (char)(page >> 8);
	}
	return evicting;
}

/* Not inlined, so that a program has one flush instruction for a defense to trap. */
__attribute__((noinline)) void reset_lines(const char *start, size_t bytes)
{
	if (!evicting) {
		flush_range(start, bytes);
		return;
	}
	for (size_t at = 0; at < bytes && at < PAGE_BYTES; at += LINE_BYTES)
		for (unsigned int page = 0; page < PAGES; page++)
			(void)pages[page][(uintptr_t)(start + at) % PAGE_BYTES];
	fence();
}

uint32_t reset_reference(const char *line, bool hit)
{
	(void)*(const volatile char *)line;
	fence();
	reset_lines(line, LINE_BYTES);
	if (hit)
		(void)*(const volatile char *)line;
	fence();
	return time_load(line);
}
