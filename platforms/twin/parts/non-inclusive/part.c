// SPDX-License-Identifier: GPL-2.0-only
#include "part.h"

bool part_recalls(void *self, const struct slot *evicted)
{
	return false;
}
