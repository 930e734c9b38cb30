// SPDX-License-Identifier: MIT
/* Hands the secret to our kernel module, which reads the table. */
#include "module_victim.h"

static int file;

struct table victim_setup(void *shared)
{
	(void)shared;
	file = module_open("/proc/leakbench_spread");
	/* It shares nothing, but a table may not be empty. */
	return (struct table){ .offset = 0, .bytes = 1 };
}

uint64_t victim_run(void *shared, unsigned int secret)
{
	(void)shared;
	module_run(file, secret);
	return 0;
}
