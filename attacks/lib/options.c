// SPDX-License-Identifier: MIT
#include "options.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "status.h"

#define MAX_TRIALS 100000000
#define MAX_KEYS 100000
#define MAX_TIMEOUT 86400
#define USAGE                                                                                \
	"--trials N --seed S [--scope SCOPE] [--cpu C] [--threshold T] [--timeout SECONDS] " \
	"[--keys K] [-- VICTIM_COMMAND...]"

static const char *const scope_names[] = {
	[SAME_PROCESS] = "same-process", [CROSS_PROCESS] = "cross-process",
	[SMT_SIBLING] = "smt-sibling",	 [CROSS_CORE] = "cross-core",
	[CROSS_VM] = "cross-vm",
};

const char *scope_name(enum scope scope)
{
	return scope_names[scope];
}

static enum scope parse_scope(const char *text)
{
	for (enum scope scope = SAME_PROCESS; scope <= CROSS_VM; scope++)
		if (strcmp(text, scope_names[scope]) == 0)
			return scope;
	errx(EXIT_USAGE,
	     "--scope is same-process, cross-process, smt-sibling, cross-core or cross-vm, "
	     "not '%s'",
	     text);
}

static uint64_t parse_number(const char *name, const char *text, uint64_t least, uint64_t most)
{
	char *end;
	uint64_t value;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most)
		errx(EXIT_USAGE, "%s is a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
		     name, least, most, text);
	return value;
}

unsigned int take_choice(int *argc, char **argv, const char *name, const char *const *values)
{
	for (int at = 1; at < *argc && strcmp(argv[at], "--") != 0; at += 2) {
		const char *value = at + 1 < *argc ? argv[at + 1] : "";
		unsigned int choice = 0;

		if (strcmp(argv[at], name) != 0)
			continue;
		while (values[choice] && strcmp(value, values[choice]) != 0)
			choice++;
		if (!values[choice])
			errx(EXIT_USAGE, "%s cannot be '%s'; attack.yaml lists its values", name,
			     value);
		*argc -= 2;
		memmove(&argv[at], &argv[at + 2], (*argc - at + 1) * sizeof(*argv));
		return choice;
	}
	return 0;
}

struct options parse_options(int argc, char **argv)
{
	struct options options = { .cpu = -1, .timeout = 30 };
	bool seeded = false;
	int at;

	for (at = 1; at < argc && strcmp(argv[at], "--") != 0; at += 2) {
		const char *name = argv[at];
		const char *value = at + 1 < argc ? argv[at + 1] : "";

		if (strcmp(name, "--trials") == 0) {
			options.trials = parse_number(name, value, 1, MAX_TRIALS);
		} else if (strcmp(name, "--seed") == 0) {
			options.seed = parse_number(name, value, 0, UINT64_MAX);
			seeded = true;
		} else if (strcmp(name, "--scope") == 0) {
			options.scope = parse_scope(value);
		} else if (strcmp(name, "--cpu") == 0) {
			options.cpu = parse_number(name, value, 0, CPU_SETSIZE - 1);
		} else if (strcmp(name, "--threshold") == 0) {
			options.threshold = parse_number(name, value, 1, UINT32_MAX);
		} else if (strcmp(name, "--timeout") == 0) {
			options.timeout = parse_number(name, value, 1, MAX_TIMEOUT);
		} else if (strcmp(name, "--keys") == 0) {
			options.keys = parse_number(name, value, 1, MAX_KEYS);
		} else {
			errx(EXIT_USAGE, "unknown option '%s'; usage: " USAGE, name);
		}
	}
	if (!options.trials || !seeded)
		errx(EXIT_USAGE, "--trials and --seed are required; usage: " USAGE);
	if (at + 1 < argc)
		options.victim_command = &argv[at + 1];
	else if (options.scope != SAME_PROCESS && options.scope != CROSS_VM)
		errx(EXIT_USAGE, "--scope %s needs the victim's command after --",
		     scope_name(options.scope));
	return options;
}
