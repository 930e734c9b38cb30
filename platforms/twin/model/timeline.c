// SPDX-License-Identifier: GPL-2.0-only
#include "timeline.h"

static uint64_t own_time(const struct timeline *timeline, unsigned cpu)
{
	return timeline->worked(timeline->context, cpu) + timeline->jumped[cpu];
}

static uint64_t catch_up(struct timeline *timeline, unsigned cpu, uint64_t target)
{
	uint64_t now = own_time(timeline, cpu);

	if (now >= target)
		return now;
	timeline->jumped[cpu] += target - now;
	return target;
}

static uint64_t hold_back(struct timeline *timeline, unsigned cpu, uint64_t reading)
{
	for (unsigned other = 0; other < timeline->cpus; other++) {
		if (other == cpu || !timeline->window_end[other])
			continue;

		uint64_t theirs = own_time(timeline, other);

		if (theirs >= timeline->window_end[other])
			timeline->window_end[other] = 0;
		else if (theirs < reading)
			reading = theirs;
	}
	return reading;
}

uint64_t timeline_read(struct timeline *timeline, unsigned cpu, bool user)
{
	lock_take(&timeline->lock);
	uint64_t reading = catch_up(timeline, cpu, timeline->latest);

	timeline->awake |= 1u << cpu;
	if (user)
		timeline->window_end[cpu] = reading + TIMED_WINDOW;
	else
		reading = hold_back(timeline, cpu, reading);
	if (reading > timeline->latest)
		timeline->latest = reading;
	reading = timeline->latest;
	lock_release(&timeline->lock);
	return reading;
}

void timeline_spin(struct timeline *timeline, unsigned cpu)
{
	/* Only this CPU opens its window. */
	if (!__atomic_load_n(&timeline->window_end[cpu], __ATOMIC_RELAXED))
		return;
	lock_take(&timeline->lock);
	timeline->window_end[cpu] = 0;
	lock_release(&timeline->lock);
}

void timeline_sleep(struct timeline *timeline, unsigned cpu, uint64_t ticks)
{
	lock_take(&timeline->lock);
	timeline->awake &= ~(1u << cpu);
	timeline->window_end[cpu] = 0;
	if (!timeline->awake)
		timeline->asleep_since = ticks;
	lock_release(&timeline->lock);
}

void timeline_wake(struct timeline *timeline, unsigned cpu, uint64_t ticks)
{
	uint64_t furthest = 0;

	lock_take(&timeline->lock);
	for (unsigned other = 0; other < timeline->cpus; other++) {
		uint64_t theirs = own_time(timeline, other);

		if (theirs > furthest)
			furthest = theirs;
	}
	if (!timeline->awake && timeline->asleep_since && ticks > timeline->asleep_since)
		furthest += ticks - timeline->asleep_since;
	catch_up(timeline, cpu, furthest);
	timeline->awake |= 1u << cpu;
	lock_release(&timeline->lock);
}
