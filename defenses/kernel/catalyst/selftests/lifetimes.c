// SPDX-License-Identifier: MIT
/* Pages have one owner at a time, and come back. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftest.h"

static bool child_gets_a_copy(void)
{
	char *page = secure_pages(1, 'a');
	uint64_t secure = frame_of(page);
	pid_t child = fork();

	if (!child) {
		bool right = holds_only(page, PAGE, 'a') && frame_of(page) != secure;

		memset(page, 'c', PAGE);
		_exit(!right);
	}
	/* A write must not move the parent off its secure page, as copy-on-write would. */
	page[0] = 'a';
	return child_passed(child) && frame_of(page) == secure && holds_only(page, PAGE, 'a');
}

/* Starts a process that holds its quota until it is killed, and gives one of its frames. */
static pid_t holder(uid_t user, char filler, uint64_t *frame)
{
	int ready[2];
	pid_t child;

	must(!pipe(ready), "pipe");
	child = fork();
	if (!child) {
		become(user);

		char *pages = secure_pages(QUOTA, filler);

		*frame = holds_only(pages, QUOTA * PAGE, filler) ? frame_of(pages) : 0;
		must(write(ready[1], frame, sizeof(*frame)) > 0, "write");
		pause();
	}
	close(ready[1]);
	must(read(ready[0], frame, sizeof(*frame)) > 0, "the holder");
	return child;
}

static bool kill_returns_pages(void)
{
	uint64_t frame;
	pid_t child = holder(FIRST_USER, 'a', &frame);
	bool held = statistic("free") == statistic("pages") - QUOTA;

	kill(child, SIGKILL);
	return held && pool_fills_up();
}

static bool next_owner_reads_zeros(void)
{
	uint64_t released;
	bool got_it = false;

	kill(holder(FIRST_USER, 's', &released), SIGKILL);
	if (!pool_fills_up())
		return false;
	become(FIRST_USER + 1);

	char *pages = secure_pages(QUOTA, 0);

	for (size_t page = 0; page < QUOTA; page++)
		got_it |= frame_of(pages + page * PAGE) == released;
	return got_it && holds_only(pages, QUOTA * PAGE, 0);
}

static bool munmap_returns_pages(void)
{
	char *pages = secure_pages(2, 'a');

	return !munmap(pages, PAGE) && !madvise(pages + PAGE, PAGE, MADV_DONTNEED) &&
	       pool_fills_up() && holds_only(pages + PAGE, PAGE, 0);
}

/* A pipe that refers to the page would show what its next owner writes. */
static bool page_in_a_pipe_is_kept(void)
{
	struct iovec page = { secure_pages(1, 'a'), PAGE };
	char read_back[PAGE];
	int ends[2];

	must(!pipe(ends) && vmsplice(ends[1], &page, 1, 0) == PAGE, "vmsplice");
	must(!unmap_sp(page.iov_base, PAGE) && !usleep(300000), "unmap_sp");
	return statistic("free") == statistic("pages") - 1 &&
	       read(ends[0], read_back, PAGE) == PAGE && holds_only(read_back, PAGE, 'a') &&
	       pool_fills_up();
}

/* What newuidmap does for a user with subordinate UIDs. */
static void lend_uids(pid_t child)
{
	char path[64];
	int file;

	snprintf(path, sizeof(path), "/proc/%d/uid_map", child);
	file = open(path, O_WRONLY);
	must(file >= 0 && dprintf(file, "0 100000 65536") > 0 && !close(file), path);
}

static bool subordinate_uids_share_a_quota(void)
{
	if (access("/proc/self/uid_map", F_OK))
		_exit(SKIPPED);

	pid_t child = fork();

	if (!child) {
		become(FIRST_USER);
		must(!unshare(CLONE_NEWUSER) && !raise(SIGSTOP), "a user namespace");
		must(!setresuid(1, 1, 1), "setresuid");
		secure_pages(QUOTA, 'a');
		must(!setresuid(2, 2, 2), "setresuid");
		_exit(!(map_sp(new_pages(1, 'a'), PAGE) < 0 && errno == EDQUOT));
	}
	waitpid(child, NULL, WUNTRACED);
	lend_uids(child);
	kill(child, SIGCONT);
	return child_passed(child);
}

const struct test lifetimes[] = {
	{ "fork gives the child a copy, and leaves the parent its page", child_gets_a_copy },
	{ "kill -9 returns the pages", kill_returns_pages },
	{ "a released page reads as zeros to its next owner", next_owner_reads_zeros },
	{ "munmap and MADV_DONTNEED return the pages", munmap_returns_pages },
	{ "a page that a pipe still refers to goes to nobody else", page_in_a_pipe_is_kept },
	{ "a user's subordinate UIDs share its quota", subordinate_uids_share_a_quota },
	{},
};
