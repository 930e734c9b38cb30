/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One cycle counter for CPUs that run in threads of their own, at unequal speeds.
 *
 * Each CPU has its own time: the cycles that it has worked, plus the jumps that it has made. No
 * reading is below an earlier one on any CPU, so a CPU that is behind jumps when it reads. A jump
 * would spoil a measurement, so while user code on one CPU has lately read the counter, the
 * kernel on the others sees no time later than that CPU's.
 */
#pragma once
#include "config.h"
#include "lock.h"

/* For how many of its own cycles after a reading user code counts as timing something. */
#define TIMED_WINDOW 1000000

/* The instructions and stalls of @cpu so far. Called from any CPU's thread. */
typedef uint64_t (*timeline_worked)(void *context, unsigned cpu);

struct timeline {
	struct lock lock;
	unsigned cpus;
	timeline_worked worked;
	void *context;
	uint64_t latest;       /* the highest reading */
	uint32_t awake;	       /* a bit for each CPU */
	uint64_t asleep_since; /* on the emulator's timer clock, when the last CPU went idle */
	uint64_t jumped[MAX_CPUS], window_end[MAX_CPUS];
};

uint64_t timeline_read(struct timeline *timeline, unsigned cpu, bool user);

/* Its kernel waits for another CPU, which may have stopped it in order to time something itself. */
void timeline_spin(struct timeline *timeline, unsigned cpu);

/* @ticks is the clock that drives the guest's timers. It counts only while every CPU sleeps. */
void timeline_sleep(struct timeline *timeline, unsigned cpu, uint64_t ticks);
void timeline_wake(struct timeline *timeline, unsigned cpu, uint64_t ticks);
