// SPDX-License-Identifier: MIT
/*
 * FlushBlocker's selftests, for root. Without FlushBlocker they are their own control: every
 * flush must then evict its line. An argument selects the tests whose names hold it.
 */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftest.h"

/* An interrupt can make a hit look like a miss, so a route is judged by a majority. */
#define RUNS 5
#define SKIP " # SKIP the kernel lacks what it needs"

enum mode {
	OFF,
	ON,
	STRICT
};
enum outcome {
	NO,
	YES,
	SEGFAULT,
	UNTRIED,
	BROKE
};

static int tests, failures;
static const char *wanted = "";

static void check(bool passed, const char *name, const char *expected)
{
	printf("%sok %d %s%s\n", passed ? "" : "not ", ++tests, name, expected);
	failures += !passed;
}

static enum outcome in_new_process(bool (*test)(void))
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(test());
	must(waitpid(child, &status, 0) == child, "waitpid");
	if (WIFSIGNALED(status))
		return WTERMSIG(status) == SIGSEGV ? SEGFAULT : BROKE;
	if (WEXITSTATUS(status) == SKIPPED)
		return UNTRIED;
	return WEXITSTATUS(status) <= YES ? WEXITSTATUS(status) : BROKE;
}

static void try_routes(const struct route *route, enum mode mode)
{
	static const char *const words[] = { ": stays cached", ": evicted", ": refused" };

	for (; route->name; route++) {
		enum outcome expected = NO;
		int seen[BROKE + 1] = {};

		if (!strstr(route->name, wanted))
			continue;
		if (mode == OFF || (mode == ON && route->reach == ONLY_STRICT))
			expected = YES;
		else if (mode == STRICT && route->reach == REFUSED)
			expected = SEGFAULT;
		for (int run = 0; run < RUNS; run++)
			seen[in_new_process(route->evicted)]++;
		if (seen[UNTRIED])
			check(true, route->name, SKIP);
		else
			check(seen[expected] > RUNS / 2 && !seen[BROKE], route->name,
			      words[expected]);
	}
}

static void try_facts(const struct fact *fact)
{
	for (; fact->name; fact++) {
		if (!strstr(fact->name, wanted))
			continue;

		enum outcome found = in_new_process(fact->holds);

		check(found == YES || found == UNTRIED, fact->name, found == UNTRIED ? SKIP : "");
	}
}

static enum mode kernel_mode(void)
{
	return access("/proc/flushblocker", F_OK) ? OFF : is_strict() ? STRICT : ON;
}

int main(int argc, char **argv)
{
	calibrate();
	if (argc > 1 && !strcmp(argv[1], "--flush"))
		return own_text_evicts();

	enum mode mode = kernel_mode();

	if (argc > 1)
		wanted = argv[1];
	setvbuf(stdout, NULL, _IONBF, 0);
	puts("TAP version 13");
	if (geteuid()) {
		puts("1..0 # SKIP needs root");
		return 4;
	}
	if (mode == OFF)
		puts("# FlushBlocker is off, so this run is the control");
	try_routes(placements, mode);
	try_routes(rewrites, mode);
	try_routes(contexts, mode);
	try_facts(behaviours);
	if (mode != OFF) {
		try_facts(policies);
		try_facts(speeds);
	}
	printf("1..%d\n", tests);
	return failures != 0;
}
