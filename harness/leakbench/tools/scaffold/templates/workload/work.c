// SPDX-License-Identifier: MIT
/* Do the work, check it, and print `metric NAME VALUE UNIT`. A wrong result must give no figure. */
#include <err.h>
#include <protect.h>
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

static int ascending(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int main(int argc, char **argv)
{
	long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	int *values = count > 0 ? malloc(count * sizeof(*values)) : NULL;
	double elapsed;

	if (!values)
		errx(2, "usage: work COUNT");
	for (long i = 0; i < count; i++)
		values[i] = i * 7919 % 100003;

	elapsed = -nanoseconds();
	protect_enter();
	qsort(values, count, sizeof(*values), ascending);
	protect_leave();
	elapsed += nanoseconds();

	for (long i = 1; i < count; i++)
		if (values[i - 1] > values[i])
			errx(1, "not sorted");
	free(values);
	printf("metric sort %.0f ns\n", elapsed);
	return 0;
}
