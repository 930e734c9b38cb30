// SPDX-License-Identifier: MIT
/* Trusted users, the tolerance, the counters, and bad writes to them. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "selftest.h"

#define TOLERATED 20

static bool evicts_as(uid_t user)
{
	pid_t child = fork();

	if (!child) {
		must(!setuid(user), "setuid");
		_exit(evicts(code_page(CODE(FLUSH RETURN))));
	}
	return child_said_yes(child);
}

static bool trusted_users_flush(void)
{
	must(!set_policy("trusted_uids", "7 1000\n"), "trusting users");

	bool right = evicts_as(1000) && !evicts_as(1001) && !evicts_as(0);

	return !set_policy("trusted_uids", "\n") && !evicts_as(1000) && right;
}

static bool trusted_users_run_huge_pages(void)
{
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1, 0);

	needs(page != MAP_FAILED);
	put(page, CODE(FLUSH RETURN));
	must(!set_policy("trusted_uids", "1000"), "trusting a user");

	pid_t child = fork();

	if (!child) {
		must(!setuid(1000), "setuid");
		evicts(page);
		_exit(evicts(page));
	}

	bool right = child_said_yes(child);

	return !set_policy("trusted_uids", "\n") && right;
}

/* An interrupt between the permission and the flush uses the permission up. */
static bool flushes_about_the_tolerance(const char *entry)
{
	int evictions = 0;

	for (int i = 0; i < 5 * TOLERATED; i++)
		evictions += evicts(entry);
	return evictions >= TOLERATED / 2 && evictions <= TOLERATED + 2;
}

static bool tolerance_is_renewed(void)
{
	char *entry = code_page(CODE(FLUSH RETURN));

	must(!set_policy("tolerance", "20"), "setting the tolerance");

	bool right = flushes_about_the_tolerance(entry) && !usleep(1100000) &&
		     flushes_about_the_tolerance(entry) && !usleep(1100000) &&
		     flushes_about_the_tolerance(crowded_text_flush);

	return !set_policy("tolerance", "0") && right;
}

static bool counters_count(void)
{
	long scanned = counter("pages_scanned"), skipped = counter("flushes_skipped");
	char *entry = code_page(CODE(FLUSH RETURN));

	for (int i = 0; i < 10; i++)
		evicts(entry);
	return counter("flushes_skipped") == skipped + 10 && counter("pages_scanned") > scanned;
}

static bool clean_files_are_remembered(void)
{
	long scanned[3];

	for (int run = 0; run < 3; run++) {
		pid_t child = fork();

		if (!child)
			must(execl("/proc/self/exe", "selftest", "--flush", NULL) >= 0, "exec");
		child_said_yes(child);
		scanned[run] = counter("pages_scanned");
	}
	/* Only the vDSO and the pages with a flush in them are scanned again. */
	return scanned[2] - scanned[1] <= 4 && counter("pages_remembered") > 0;
}

static int open_policy(const char *name, int flags)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/flushblocker/%s", name);
	return open(path, flags);
}

static bool survives_bad_writes(const char *name, const char *good, const char *reset)
{
	static const char *const bad[] = { "x",	  "-1",		"5 x",	      "1,2",
					   "1.5", "4294967295", "99999999999" };
	char found[32] = "";
	bool right = !set_policy(name, good);

	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		right &= set_policy(name, bad[i]) == EINVAL;
	right &= read(open_policy(name, O_RDONLY), found, sizeof(found) - 1) > 0;
	return !set_policy(name, reset) && right && !strcmp(found, good);
}

static bool bad_writes_change_nothing(void)
{
	char too_many[2 * 65 + 1] = "", strict[4] = "";

	for (size_t i = 0; i < 65; i++)
		put(too_many + 2 * i, CODE("9 "));
	must(read(open_policy("strict", O_RDONLY), strict, 3) > 0, "reading strict");
	return survives_bad_writes("trusted_uids", "3 4\n", "\n") &&
	       survives_bad_writes("tolerance", "6\n", "0") &&
	       survives_bad_writes("strict", strict, strict) &&
	       set_policy("trusted_uids", too_many) == EINVAL;
}

static bool others_are_kept_out(void)
{
	static const char *const names[] = { "trusted_uids", "tolerance", "strict", "stats" };
	bool right = !setuid(NOBODY);

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		right &= open_policy(names[i], O_RDONLY) < 0 && errno == EACCES &&
			 set_policy(names[i], "1") == EACCES;
	return right;
}

const struct fact policies[] = {
	{ "only trusted users flush", trusted_users_flush },
	{ "trusted users run code on hugetlbfs", trusted_users_run_huge_pages },
	{ "the tolerance holds, and is renewed each second", tolerance_is_renewed },
	{ "pages and flushes are counted", counters_count },
	{ "a program's clean pages are scanned once", clean_files_are_remembered },
	{ "a malformed policy gives EINVAL and keeps the old one", bad_writes_change_nothing },
	{ "other users can neither read nor write the policies", others_are_kept_out },
	{},
};
