// SPDX-License-Identifier: MIT
/* Runs an unmodified program, and all that it starts, with prefetching off. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/prefence.h"

#define USAGE "usage: prefence [--] PROGRAM [ARGS...] | prefence --check"

enum {
	BAD_USAGE = 2,
	UNSUPPORTED = 77,
	CANNOT_EXECUTE = 126,
	NOT_FOUND = 127
};

static void name_what_stays_on(void)
{
	FILE *file = fopen("/sys/kernel/prefence_remaining", "r");
	char text[256];

	if (file && fgets(text, sizeof(text), file) && text[0] != '\n')
		fprintf(stderr, "prefence: cannot turn off %s", text);
	if (file)
		fclose(file);
}

int main(int argc, char **argv)
{
	const char *first = argc > 1 ? argv[1] : "--";
	char **command = &argv[argc > 1 && !strcmp(first, "--") ? 2 : 1];

	if (!strcmp(first, "--help"))
		return puts(USAGE) < 0;
	if (!strcmp(first, "--check")) {
		if (prefence_check())
			errx(UNSUPPORTED, "%s", prefence_strerror(errno));
		name_what_stays_on();
		return 0;
	}
	if (!*command || (first[0] == '-' && strcmp(first, "--") != 0))
		errx(BAD_USAGE, USAGE);
	if (prefence_enter())
		errx(UNSUPPORTED, "not running %s unprotected: %s", *command,
		     prefence_strerror(errno));
	execvp(*command, command);
	err(errno == ENOENT ? NOT_FOUND : CANNOT_EXECUTE, "%s", *command);
}
