// SPDX-License-Identifier: MIT
/*
 * Runs a program that reads Arm's PMCCNTR_EL0, as FetchBench does when built with -DARM_MSR.
 *
 * FetchBench's own way is a module that sets PMUSERENR_EL0. Linux clears that register whenever
 * the PMU starts or kernel.perf_user_access goes back to 0, which it does after each of our jobs.
 * A perf event gives the same access to one thread, lasts through exec, and leaves nothing behind.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PERF_64_BIT_USER_ACCESS 3

static bool user_access_allowed(void)
{
	FILE *setting = fopen("/proc/sys/kernel/perf_user_access", "re");

	return setting && fgetc(setting) == '1';
}

int main(int argc, char **argv)
{
	struct perf_event_attr cycles = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(cycles),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.config1 = PERF_64_BIT_USER_ACCESS,
		.pinned = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	if (argc < 2)
		errx(2, "usage: with-cycle-counter PROGRAM [ARGUMENT...]");
	/*
	 * Without the setting, an event would only undo the module. A failure is not fatal, because
	 * the program may have another timer.
	 */
	if (user_access_allowed() && syscall(SYS_perf_event_open, &cycles, 0, -1, -1, 0) < 0)
		warn("perf_event_open");
	execv(argv[1], argv + 1);
	err(127, "%s", argv[1]);
}
