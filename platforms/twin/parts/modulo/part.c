// SPDX-License-Identifier: GPL-2.0-only
#include "part.h"

void *part_start(const struct place *place)
{
	uint32_t *mask = twin_memory(place, sizeof(*mask));

	*mask = place->sets - 1;
	return mask;
}

bool part_is_plain(void)
{
	return true;
}

uint32_t part_set(void *self, const struct requester *by, uint32_t line, unsigned way)
{
	return line & *(uint32_t *)self;
}
