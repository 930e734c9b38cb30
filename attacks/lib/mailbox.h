/* SPDX-License-Identifier: MIT */
/*
 * The memory file that attacker and victim share, and the handshake through it. Only one side
 * works at a time. The secret travels as data: no branch or address here depends on it.
 */
#pragma once

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch.h"
#include "victim.h"

#define MAILBOX_MAGIC 0x6c65616b62656e31

enum side {
	VICTIM, /* first, so that a new file starts with the victim's set-up */
	ATTACKER,
};

struct mailbox {
	uint64_t magic;
	_Atomic uint32_t turn;
	_Atomic uint32_t asleep[2];
	uint32_t spins; /* how often to look at `turn` before sleeping */
	uint32_t secret;
	bool finished;
	bool planting; /* this turn is for `key`, and not for a run */
	struct table table;
	uint64_t result;
	uint8_t key[KEY_BYTES];
	/* On pages of its own: prefetchers that the handshake trains stop at the page's end. */
	_Alignas(PAGE_BYTES) char shared[SHARED_BYTES];
};

static inline void give_turn(struct mailbox *mailbox, enum side side)
{
	mailbox->turn = side;
	if (mailbox->asleep[side])
		syscall(SYS_futex, &mailbox->turn, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static inline void await_turn(struct mailbox *mailbox, enum side side)
{
	for (uint32_t left = mailbox->spins; left; left--) {
		if (mailbox->turn == side)
			return;
		relax();
	}
	mailbox->asleep[side] = true;
	while (mailbox->turn != side)
		syscall(SYS_futex, &mailbox->turn, FUTEX_WAIT, !side, NULL, NULL, 0);
	mailbox->asleep[side] = false;
}
