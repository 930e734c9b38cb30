// SPDX-License-Identifier: GPL-2.0-only
/* Every set depends on the secret, wherever the kernel has its own lines. */
#include "table_victim.h"

static void run(unsigned int secret)
{
	for (int round = 0; round < ROUNDS; round++)
		for (unsigned int line = secret % 2; line < LINES; line += 2)
			(void)READ_ONCE(table[round][line][0]);
}

MODULE_DESCRIPTION("Lookups in half the sets, for leakbench's Prime+Probe test");
MODULE_LICENSE("GPL");
