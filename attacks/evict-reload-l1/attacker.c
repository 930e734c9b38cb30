// SPDX-License-Identifier: MIT
/*
 * Evict+Reload (Gruss, Spreitzer and Mangard, 2015) on the L1 data cache alone. The shared line
 * stays in the levels below, whatever the victim does, so a fast reload can only mean that the
 * victim's copy is still in L1. That tests a defense of L1 without blaming it for L2.
 */
#include <err.h>

#include "attack.h"
#include "colours.h"
#include "cpu.h"
#include "reload.h"
#include "status.h"

#define MAX_PAGES 64

static _Alignas(PAGE_BYTES) char own_pages[MAX_PAGES][PAGE_BYTES];
static void *pages[MAX_PAGES];
static unsigned int rivals;
static const char *watched;

static void prepare(const struct target *target)
{
	struct geometry l1d = l1d_geometry(target->cpu);
	size_t bytes = (size_t)l1d.sets * l1d.ways * l1d.line_bytes;

	/* Twice the lines that L1 holds for one page offset: many more would reach into L2. */
	rivals = 2 * bytes / PAGE_BYTES;
	if (rivals > MAX_PAGES)
		errx(EXIT_UNSUPPORTED, "needs an L1D of at most 128 KiB; this one has %zu KiB",
		     bytes / 1024);
	/* Unwritten pages are all one frame, and equal ones may be merged by a hypervisor. */
	for (unsigned int page = 0; page < rivals; page++) {
		own_pages[page][0] = (char)(page + 1);
		pages[page] = own_pages[page];
	}
	balance_colours(l1d, pages);
	balance_colours(l1d, pages + rivals / 2);
	watched = target->table;
}

/* Twice round: under random or pseudo-LRU replacement one pass can spare the line. */
static void evict(void)
{
	size_t offset = (uintptr_t)watched % PAGE_BYTES;

	for (int pass = 0; pass < 2; pass++)
		for (unsigned int page = 0; page < rivals; page++)
			(void)((const volatile char *)pages[page])[offset];
}

static uint32_t reference(bool hit)
{
	evict();
	if (hit)
		(void)*(const volatile char *)watched;
	fence();
	return time_load(watched);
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
		.reset = evict,
		.probe = probe,
	};

	return attack_main(&attack, argc, argv);
}
