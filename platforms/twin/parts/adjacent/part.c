// SPDX-License-Identifier: GPL-2.0-only
#include "part.h"

unsigned part_switch(void)
{
	return PREFETCH_ADJACENT;
}

void part_request(void *self, const struct requester *by, uint32_t line, enum level found)
{
	if (found > LEVEL_L2)
		twin_prefetch(by, line ^ 1);
}
