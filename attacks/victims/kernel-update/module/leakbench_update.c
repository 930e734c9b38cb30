// SPDX-License-Identifier: GPL-2.0-only
/* The victim table-update behind a system call. */
#include "table_victim.h"

static u8 *cell(int round, unsigned int column)
{
	return table[round][FIRST_LINE + column * CLASS_DISTANCE];
}

/* Both classes bring in the same lines. They differ only in which of them end up dirty. */
static void run(unsigned int secret)
{
	u8 sum = 0;

	for (int round = 0; round < ROUNDS; round++)
		sum += READ_ONCE(*cell(round, 0)) + READ_ONCE(*cell(round, 1));
	for (int round = 0; round < ROUNDS; round++)
		WRITE_ONCE(*cell(round, secret % 2), sum);
}

MODULE_DESCRIPTION("A table update for leakbench's Prime+Probe test across a system call");
MODULE_LICENSE("GPL");
