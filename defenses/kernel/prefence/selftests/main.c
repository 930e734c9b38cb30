// SPDX-License-Identifier: MIT
/* PreFence's selftests. They need root, take CPUs offline, and expect prefetching to be on. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "selftest.h"

#define DEFAULT_EVENTS 100000

static int tests, failures;

void check(bool passed, const char *name)
{
	printf("%sok %d %s\n", passed ? "" : "not ", ++tests, name);
	failures += !passed;
}

void skip(const char *name, const char *why)
{
	printf("ok %d %s # SKIP %s\n", ++tests, name, why);
}

int main(int argc, char **argv)
{
	/* How the tests of exec ask a new program for its flag. */
	if (argc > 1 && !strcmp(argv[1], "--exit-with-flag"))
		return get_flag();

	setvbuf(stdout, NULL, _IONBF, 0);
	puts("TAP version 13");
	if (prefence_check()) {
		printf("1..0 # SKIP %s\n", prefence_strerror(errno));
		return 4;
	}
	open_cpus();
	if (cpus_with_prefetchers_off()) {
		puts("Bail out! Prefetching is off already, so nothing would show");
		return 1;
	}
	test_first_use();
	test_interface();
	test_cores();
	test_stress(argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_EVENTS);
	printf("1..%d\n", tests);
	return failures != 0;
}
