// SPDX-License-Identifier: MIT
/* What KVM guests can ask for, and that none can unprotect another. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "timing.h"
#include "vmm.h"

/* As in <linux/catalyst.h>. */
#define ALLOC 0xCA70
#define RELEASE 0xCA71
#define CALLS_A_SECOND 16
#define TENANTS 8

static long alloc(const char *start, unsigned long count)
{
	return guest_hypercall(ALLOC, (uintptr_t)start / PAGE, count);
}

static long release(void)
{
	return guest_hypercall(RELEASE, 0, 0);
}

static long taken(void)
{
	return statistic("pages") - statistic("free");
}

static void fill(volatile char *pages, size_t count, char filler)
{
	for (size_t at = 0; at < count * PAGE; at++)
		pages[at] = filler;
}

static long count_others(const volatile char *pages, size_t count, char filler)
{
	long others = 0;

	for (size_t at = 0; at < count * PAGE; at++)
		others += pages[at] != filler;
	return others;
}

static bool guest_reads_only(char filler)
{
	return !IN_GUEST(count_others, GUEST_RAM, QUOTA, filler);
}

static bool pages_come_and_go(void)
{
	guest_create();
	IN_GUEST(fill, GUEST_RAM, QUOTA, 'a');

	uint64_t ordinary = frame_of(GUEST_RAM);
	bool right = !alloc(GUEST_RAM, QUOTA) && taken() == QUOTA && guest_reads_only('a');
	uint64_t secure = frame_of(GUEST_RAM);

	IN_GUEST(fill, GUEST_RAM, QUOTA, 'b');
	right &= secure != ordinary && holds_only(GUEST_RAM, QUOTA * PAGE, 'b');
	return right && !release() && pool_fills_up() && frame_of(GUEST_RAM) != secure &&
	       guest_reads_only('b');
}

static bool bad_requests_change_nothing(void)
{
	const struct {
		const char *start;
		unsigned long count;
		int error;
	} requests[] = {
		{ GUEST_RAM + 4 * PAGE, 0, EINVAL },
		{ NULL, 1, EFAULT },
		{ (char *)-PAGE, 2, EFAULT },
		{ GUEST_ROM, 1, EFAULT },
		{ GUEST_SHARED, 1, EACCES },
		{ GUEST_RAM, 2, EEXIST },
		{ GUEST_RAM + 2 * PAGE, 2, EEXIST },
		{ GUEST_RAM + GUEST_RAM_BYTES - PAGE, 2, E2BIG },
		{ GUEST_RAM + 4 * PAGE, GUEST_RAM_BYTES / PAGE / 2, E2BIG },
		{ GUEST_RAM + 4 * PAGE, -1ul, E2BIG },
		{ GUEST_RAM + 4 * PAGE, QUOTA - 1, EDQUOT },
	};
	uint64_t frames[QUOTA];
	bool right;

	guest_create();
	IN_GUEST(fill, GUEST_RAM, QUOTA, 'a');
	right = release() == -ENOENT && !alloc(GUEST_RAM + PAGE, 2);
	for (size_t page = 0; page < QUOTA; page++)
		frames[page] = frame_of(GUEST_RAM + page * PAGE);
	for (size_t at = 0; at < sizeof(requests) / sizeof(*requests); at++) {
		long answer = alloc(requests[at].start, requests[at].count);

		if (answer != -requests[at].error)
			printf("# request %zu gave %ld\n", at, answer);
		right &= answer == -requests[at].error && taken() == 2;
	}
	for (size_t page = 0; page < QUOTA; page++)
		right &= frames[page] == frame_of(GUEST_RAM + page * PAGE);
	return right && guest_reads_only('a');
}

static bool asking_in_a_loop_is_refused(void)
{
	long served = 0, before = statistic("verifications");
	time_t start = time(NULL);

	guest_create();
	for (int round = 0; round < 500; round++)
		served += (alloc(GUEST_RAM, QUOTA) != -EAGAIN) + (release() != -EAGAIN);

	long seconds = time(NULL) - start + 2;

	printf("# %ld of 1000 calls were served in under %ld s\n", served, seconds - 1);
	sleep(2);
	return served <= CALLS_A_SECOND * seconds && release() != -EAGAIN &&
	       statistic("verifications") == before;
}

struct tenant {
	pid_t vmm;
	int orders[2], answers[2];
	uint64_t frames[QUOTA];
};

static void flush_all_pages(void)
{
	for (size_t page = 0; page < QUOTA; page++)
		flush_page(GUEST_RAM + page * PAGE);
}

/* At each order, it says whether one of its lines has missed every time so far. */
static _Noreturn void be_tenant(struct tenant *tenant, bool secure, bool flushes)
{
	static uint64_t suspects[QUOTA] = ALL_SUSPECT;
	char order;

	guest_create();
	must(!secure || !alloc(GUEST_RAM, QUOTA), "asking for secure pages");
	must(guest_reads_only(0), "finding zeros");
	IN_GUEST(fill, GUEST_RAM, QUOTA, 'a');
	if (flushes)
		IN_GUEST(flush_all_pages, 0, 0, 0);
	for (size_t page = 0; page < QUOTA; page++)
		tenant->frames[page] = frame_of(GUEST_RAM + page * PAGE);
	must(write(tenant->answers[1], tenant->frames, sizeof(tenant->frames)) > 0, "write");
	while (read(tenant->orders[0], &order, 1) == 1) {
		bool missed = (char)IN_GUEST(any_still_miss, GUEST_RAM, QUOTA, suspects);

		must(write(tenant->answers[1], &missed, 1) == 1, "write");
	}
	_exit(0);
}

static struct tenant start_tenant(bool secure, bool flushes)
{
	struct tenant tenant;

	must(!pipe(tenant.orders) && !pipe(tenant.answers) && (tenant.vmm = fork()) >= 0, "fork");
	if (!tenant.vmm)
		be_tenant(&tenant, secure, flushes);
	close(tenant.answers[1]);
	must(read(tenant.answers[0], tenant.frames, sizeof(tenant.frames)) > 0, "starting a guest");
	return tenant;
}

static void kill_tenant(const struct tenant *tenant)
{
	must(!kill(tenant->vmm, SIGKILL) && waitpid(tenant->vmm, NULL, 0) > 0, "killing a VMM");
}

static bool has_missed(const struct tenant *tenant)
{
	bool missed = false;

	must(write(tenant->orders[1], "t", 1) == 1 && read(tenant->answers[0], &missed, 1) == 1,
	     "asking a guest");
	return missed;
}

static void sweep_and_invalidate(char *buffer, size_t bytes)
{
	sweep(buffer, bytes);
	asm volatile("wbinvd; invd" ::: "memory");
}

/* Kills them, and returns a bit for each that had a line miss after every sweep of our guest's. */
static unsigned int exposed(const struct tenant *tenants, int count)
{
	unsigned int missed = 0;

	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		pin_to(last_cpu());
		IN_GUEST(sweep_and_invalidate, GUEST_RAM, sweep_bytes(), 0);
		missed = 0;
		for (int at = 0; at < count; at++)
			missed |= has_missed(&tenants[at]) << at;
	}
	for (int at = 0; at < count; at++)
		kill_tenant(&tenants[at]);
	return missed;
}

/* The last two are the controls: one has no secure pages, and one has flushed its own. */
static bool tenants_stay_cached(void)
{
	struct tenant tenants[TENANTS + 2];
	long before = statistic("verifications");

	calibrate();
	for (int at = 0; at < TENANTS + 2; at++)
		tenants[at] = start_tenant(at != TENANTS, at > TENANTS);

	bool right = statistic("domains") == TENANTS + 1 && taken() == (TENANTS + 1L) * QUOTA;

	guest_create();

	unsigned int missed = exposed(tenants, TENANTS + 2);

	printf("# the guests with a miss: %#x\n", missed);
	return right && missed == 3 << TENANTS && statistic("verifications") == before;
}

/* The first has flushed its lines, and the next must find zeros in them. */
static bool killed_vmm_leaves_nothing(void)
{
	int same = 0;

	calibrate();

	struct tenant first = start_tenant(true, true);

	kill_tenant(&first);
	must(pool_fills_up(), "getting the pages back");

	struct tenant next = start_tenant(true, false);

	for (size_t page = 0; page < QUOTA; page++)
		for (size_t other = 0; other < QUOTA; other++)
			same += first.frames[page] == next.frames[other];
	guest_create();
	return !exposed(&next, 1) && same == QUOTA;
}

static bool ended_guest_leaves_nothing(void)
{
	guest_create();
	must(!alloc(GUEST_RAM, QUOTA), "asking for secure pages");
	guest_destroy();
	return pool_fills_up();
}

const struct test guests[] = {
	{ "a guest gets secure pages in place of its frames, and gives them back",
	  pages_come_and_go },
	{ "a guest's bad request has its own error, and changes nothing",
	  bad_requests_change_nothing },
	{ "a guest that asks in a loop is refused", asking_in_a_loop_is_refused },
	{ "8 guests keep their lines while another sweeps and runs wbinvd", tenants_stay_cached },
	{ "a killed VMM's pages reach the next guest pinned, and with zeros",
	  killed_vmm_leaves_nothing },
	{ "a guest that ends before its VMM returns its pages", ended_guest_leaves_nothing },
	{},
};
