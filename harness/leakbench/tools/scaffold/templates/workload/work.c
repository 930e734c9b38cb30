// SPDX-License-Identifier: MIT
/* Time the work, and check it: a program that exits with an error gives no figure. */
#include <protect.h>

#include "turns.h"

#define COUNT 200

static int values[COUNT];

/* It is called again and again, so it starts by making its input. */
static void work(void)
{
	for (int i = 0; i < COUNT; i++)
		values[i] = i * 7919 % 1009;

	protect_enter();
	for (int i = 1; i < COUNT; i++) {
		int value = values[i], place = i;

		for (; place && values[place - 1] > value; place--)
			values[place] = values[place - 1];
		values[place] = value;
	}
	protect_leave();
}

int main(void)
{
	time_in_turns("sort", work);
	for (int i = 1; i < COUNT; i++)
		if (values[i - 1] > values[i])
			errx(1, "not sorted");
	return 0;
}
