// SPDX-License-Identifier: GPL-2.0-only
/* The victim table-lookup behind a system call. */
#include "table_victim.h"

static void run(unsigned int secret)
{
	unsigned int line = (FIRST_LINE + secret * CLASS_DISTANCE) % LINES;
	u8 state = 0;

	for (int round = 0; round < ROUNDS; round++)
		state += READ_ONCE(table[round][line][state % LINE_BYTES]);
}

MODULE_DESCRIPTION("A table lookup for leakbench's Prime+Probe test across a system call");
MODULE_LICENSE("GPL");
