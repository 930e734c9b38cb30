// SPDX-License-Identifier: MIT
/*
 * CATalyst's selftests, for root on an otherwise idle machine with the default quota. They take a
 * CPU offline. An argument selects the tests whose names hold it.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftest.h"

static int tests, failures;

static void run(const struct test *test, const char *wanted)
{
	for (; test->name; test++) {
		if (!strstr(test->name, wanted))
			continue;

		pid_t child = fork();
		int status = -1;

		if (!child)
			_exit(!test->passes());
		waitpid(child, &status, 0);

		bool skipped = WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED;
		bool passed = (!status || skipped) && pool_fills_up();

		printf("%sok %d %s%s\n", passed ? "" : "not ", ++tests, test->name,
		       skipped ? " # SKIP" : "");
		failures += !passed;
	}
}

int main(int argc, char **argv)
{
	const char *wanted = argc > 1 ? argv[1] : "";
	char *page = new_pages(1, 0);

	setvbuf(stdout, NULL, _IONBF, 0);
	puts("TAP version 13");
	if (map_sp(page, PAGE) || unmap_sp(page, PAGE)) {
		printf("1..0 # SKIP %s\n", catalyst_strerror(errno));
		return SKIPPED;
	}
	must(pool_fills_up(), "waiting for other users of secure pages");
	printf("# %ld pages, %ld retired\n", statistic("pages"), statistic("retired"));
	run(mappings, wanted);
	run(lifetimes, wanted);
	if (statistic("verifications"))
		run(pinning, wanted);
	else
		puts("# this is a guest, so pinning is not tried");
	if (access("/dev/kvm", F_OK))
		puts("# there is no KVM, so no guest is tried");
	else
		run(guests, wanted);
	printf("1..%d\n", tests);
	return failures != 0;
}
