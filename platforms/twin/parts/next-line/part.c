// SPDX-License-Identifier: GPL-2.0-only
#include "part.h"

void *part_start(const struct place *place)
{
	return twin_memory(place, sizeof(uint64_t));
}

unsigned part_switch(void)
{
	return PREFETCH_NEXT_LINE;
}

void part_load(void *self, const struct requester *by, uint64_t pc, uint64_t address)
{
	uint64_t *previous = self, line = address >> LINE_BITS;
	bool ascending = (address > *previous) & (line - (*previous >> LINE_BITS) <= 1);
	/* Worked out without a branch, which the host would often mispredict. */
	uint32_t next = line + (ascending & ((line + 1) % PAGE_LINES != 0));

	*previous = address;
	if (!twin_cached(by, next) && next != line)
		twin_prefetch(by, next);
}
