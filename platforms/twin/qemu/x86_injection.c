// SPDX-License-Identifier: GPL-2.0-only
/*
 * QEMU leaves an injected interrupt pending as an exception, and delivers it again if its loop ends
 * before the next exit, even with interrupts off. It delivers a virtual interrupt once. So we put
 * one in the other's place for the length of a run, and the host never sees the difference.
 */
#include "x86_injection.h"

#include "guest_state.h"

/* Offsets in the control block. */
#define INTERCEPTS 0x0c
#define CONTROL 0x60
#define VECTOR 0x64
#define EXIT_CODE 0x70
#define UNDELIVERED 0x88
#define EVENT 0xa8

#define INTERCEPT_VIRTUAL (1u << 4)
#define CONTROL_PENDING (1u << 8)
#define CONTROL_IGNORE_PRIORITY (1u << 20)
#define CONTROL_OURS (CONTROL_PENDING | CONTROL_IGNORE_PRIORITY)
#define EVENT_VALID (1u << 31)
#define EVENT_TYPE 0x700 /* 0 for an interrupt */
#define EXIT_INTERRUPT 0x60
/* One may be chance. */
#define DELIBERATE_BOUNCES 2

/* What the host wrote. */
static _Thread_local struct {
	uint32_t event, intercepts, control, vector;
} asked;
/* Runs in a row that an interrupt of the host's ended before ours was delivered. */
static _Thread_local unsigned bounces;

static uint32_t get(uint64_t address)
{
	uint32_t value = 0;

	guest_read(address, &value, sizeof(value));
	return value;
}

static void put(uint64_t address, uint32_t value)
{
	guest_write(address, &value, sizeof(value));
}

void injection_before_run(uint64_t block)
{
	uint32_t event = get(block + EVENT);

	if ((event & (EVENT_VALID | EVENT_TYPE)) != EVENT_VALID)
		return;
	/*
	 * With a second interrupt waiting, KVM interrupts itself, to be back right after the
	 * injection. That comes before any virtual interrupt, but leaves no time for a second
	 * delivery.
	 */
	if (bounces >= DELIBERATE_BOUNCES) {
		bounces = 0;
		return;
	}
	asked.event = event;
	asked.intercepts = get(block + INTERCEPTS);
	asked.control = get(block + CONTROL);
	asked.vector = get(block + VECTOR);
	put(block + EVENT, 0);
	put(block + INTERCEPTS, asked.intercepts & ~INTERCEPT_VIRTUAL);
	put(block + CONTROL, asked.control | CONTROL_OURS);
	put(block + VECTOR, (uint8_t)event);
}

void injection_after_exit(uint64_t block)
{
	/* QEMU leaves the last event's type there, which newer KVM reads though it is not valid. */
	if (!(get(block + UNDELIVERED) & EVENT_VALID))
		put(block + UNDELIVERED, 0);
	if (!asked.event)
		return;

	uint32_t control = get(block + CONTROL);

	if (control & CONTROL_PENDING)
		put(block + UNDELIVERED, asked.event);
	if (control & CONTROL_PENDING && get(block + EXIT_CODE) == EXIT_INTERRUPT)
		bounces++;
	else
		bounces = 0;
	put(block + INTERCEPTS, asked.intercepts);
	put(block + CONTROL, (control & ~CONTROL_OURS) | (asked.control & CONTROL_OURS));
	put(block + VECTOR, asked.vector);
	asked.event = 0;
}
