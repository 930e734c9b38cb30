// SPDX-License-Identifier: MIT
/* What a victim gets if it leaves a function of victim.h out. */
#include "secret.h"

#include <err.h>
#include <stdlib.h>

static uint64_t run_on_buffer(void *shared, unsigned int secret)
{
	(void)secret;
	return victim_use(secret_buffer(shared));
}

uint64_t victim_run(void *shared, unsigned int secret)
	__attribute__((weak, alias("run_on_buffer")));

/* It shares nothing, but a table may not be empty. */
__attribute__((weak)) struct table victim_setup(void *shared)
{
	(void)shared;
	return (struct table){ .offset = 0, .bytes = LINE_BYTES };
}

size_t secret_bytes(void)
{
	if (victim_run != run_on_buffer)
		return 0;
	if (!victim_use || !&victim_secret_bytes)
		errx(EXIT_FAILURE, "the victim needs victim_use() and victim_secret_bytes, or "
				   "victim_run(); define them as victim.h declares them");
	if (!victim_secret_bytes || victim_secret_bytes > MAX_SECRET_BYTES)
		errx(EXIT_FAILURE, "victim_secret_bytes is %zu; make it 1 to %zu",
		     victim_secret_bytes, MAX_SECRET_BYTES);
	return victim_secret_bytes;
}
