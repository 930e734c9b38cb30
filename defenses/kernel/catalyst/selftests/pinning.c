// SPDX-License-Identifier: MIT
/* Secure lines stay in the LLC while another core sweeps it. Judged by timing. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "timing.h"

#define DOMAINS 64
/* Pages whose frames are this far apart share their sets. */
#define COLOURS 32
#define MSR_NORMAL_WAYS 0xc90

static bool ordinary_lines_miss(void)
{
	calibrate();
	return !stays_cached(new_pages(1, 'a'), 1, ATTEMPTS);
}

/* Says its frames, then times its lines whenever it is told to. */
static void be_domain(uid_t user, int orders, int answers)
{
	uint64_t suspects[QUOTA] = ALL_SUSPECT, frames[QUOTA];
	char order;

	become(user);

	char *pages = secure_pages(QUOTA, 'a');

	for (size_t page = 0; page < QUOTA; page++)
		frames[page] = frame_of(pages + page * PAGE);
	must(write(answers, frames, sizeof(frames)) > 0, "write");
	while (read(orders, &order, 1) == 1 && order) {
		bool missed = any_still_miss(pages, QUOTA, suspects);

		must(write(answers, &missed, 1) == 1, "write");
	}
	_exit(0);
}

static int ascending(const void *left, const void *right)
{
	return (*(const uint64_t *)left > *(const uint64_t *)right) -
	       (*(const uint64_t *)left < *(const uint64_t *)right);
}

static bool many_domains_stay_cached(void)
{
	uint64_t frames[DOMAINS * QUOTA];
	int orders[DOMAINS][2] = {}, answers[DOMAINS][2] = {};
	bool right = true, any_missed = true;

	calibrate();
	for (size_t i = 0; i < DOMAINS; i++) {
		must(!pipe(orders[i]) && !pipe(answers[i]), "pipe");
		if (!fork())
			be_domain(FIRST_USER + i, orders[i][0], answers[i][1]);
		close(answers[i][1]);
		right &= read(answers[i][0], &frames[i * QUOTA], QUOTA * sizeof(*frames)) > 0;
	}
	qsort(frames, sizeof(frames) / sizeof(*frames), sizeof(*frames), ascending);
	for (size_t i = 1; i < sizeof(frames) / sizeof(*frames); i++)
		right &= frames[i] != frames[i - 1];
	right &= statistic("domains") == DOMAINS;
	if (!statistic("free"))
		right &= map_sp(new_pages(1, 'a'), PAGE) < 0 && errno == ENOSPC;

	for (int attempt = 0; right && any_missed && attempt < ATTEMPTS; attempt++) {
		sweep_from_another_core();
		any_missed = false;
		for (int i = 0; i < DOMAINS; i++) {
			bool missed = true;

			right &= write(orders[i][1], "t", 1) == 1 &&
				 read(answers[i][0], &missed, 1) == 1;
			any_missed |= missed;
		}
	}
	for (int i = 0; i < DOMAINS; i++)
		right &= write(orders[i][1], "", 1) == 1;
	return right && !any_missed;
}

static bool owners_flush_is_undone(void)
{
	calibrate();

	char *page = secure_pages(1, 'a');
	uint64_t frame = frame_of(page);

	flush_page(page);
	if (stays_cached(page, 1, 1) || unmap_sp(page, PAGE) || !pool_fills_up())
		return false;
	become(FIRST_USER);
	page = secure_pages(1, 'b');
	return frame_of(page) == frame && stays_cached(page, 1, ATTEMPTS);
}

static void set_online(int cpu, const char *state)
{
	char path[64];
	int file;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	file = open(path, O_WRONLY);
	must(file >= 0 && write(file, state, 1) == 1 && !close(file), path);
}

/* A CPU runs WBINVD as it goes offline. */
static bool wbinvd_is_undone(void)
{
	calibrate();

	char *page = secure_pages(1, 'a');
	long before = statistic("verifications"), retired = statistic("retired");
	int cpu = last_cpu();

	set_online(cpu, "0");
	set_online(cpu, "1");
	usleep(100000);
	return statistic("verifications") > before && statistic("retired") == retired &&
	       stays_cached(page, 1, ATTEMPTS) && holds_only(page, PAGE, 'a');
}

static void set_quota(int pages)
{
	int file = open("/sys/module/catalyst/parameters/quota", O_WRONLY);

	must(file >= 0 && dprintf(file, "%d", pages) > 0 && !close(file), "setting the quota");
}

/* The flushes stand in for lines that the pinning of another page displaces. */
static bool reclaiming_checks_the_neighbours(void)
{
	calibrate();
	set_quota(COLOURS + 1);

	char *pages = secure_pages(COLOURS + 1, 'a'), *kept = NULL, *released = NULL;

	set_quota(QUOTA);
	for (size_t i = 0; i <= COLOURS; i++)
		for (size_t j = 0; j < i; j++)
			if ((frame_of(pages + i * PAGE) - frame_of(pages + j * PAGE)) % COLOURS ==
			    0)
				kept = pages + i * PAGE, released = pages + j * PAGE;
	must(kept, "finding two pages of one colour");
	flush_page(kept);

	long before = statistic("reclaimed");

	must(!unmap_sp(released, PAGE), "unmap_sp");
	while (statistic("reclaimed") == before)
		usleep(10000);
	return stays_cached(kept, 1, ATTEMPTS);
}

static volatile sig_atomic_t warned;

static void note_warning(int signal)
{
	warned = signal;
}

/* With the reserved ways open to all, nothing stays pinned. A returning CPU closes them again. */
static bool failed_pinning_is_signalled(void)
{
	int msr = open("/dev/cpu/0/msr", O_RDWR), cpu = last_cpu();
	char *page = secure_pages(1, 'a');
	uint64_t ways = 0;

	calibrate();
	signal(SIGBUS, note_warning);
	must(pread(msr, &ways, sizeof(ways), MSR_NORMAL_WAYS) > 0, "reading the ways");
	ways |= ways - 1;
	must(pwrite(msr, &ways, sizeof(ways), MSR_NORMAL_WAYS) > 0, "opening the ways");

	long before = statistic("verifications");

	set_online(cpu, "0");
	while (statistic("verifications") == before)
		usleep(10000);

	bool right = warned && map_sp(new_pages(1, 'a'), PAGE) < 0 && errno == EIO;

	set_online(cpu, "1");
	usleep(100000);
	return right && !map_sp(new_pages(1, 'a'), PAGE) && !statistic("retired") &&
	       stays_cached(page, 1, ATTEMPTS);
}

const struct test pinning[] = {
	{ "control: ordinary lines miss after another core's sweep", ordinary_lines_miss },
	{ "64 domains hold pages at once, and no line misses after the sweep",
	  many_domains_stay_cached },
	{ "a page that its owner flushed is pinned again for the next", owners_flush_is_undone },
	{ "pages are pinned again after a CPU went offline", wbinvd_is_undone },
	{ "pinning a freed page checks those in its sets", reclaiming_checks_the_neighbours },
	{ "an owner is told when pinning fails, and the pool recovers",
	  failed_pinning_is_signalled },
	{},
};
