/* SPDX-License-Identifier: MIT */
/*
 * The memory file that attacker and victim share, and the handshake through it. Only one side
 * works at a time. The secret travels as data: no branch or address here depends on it.
 */
#pragma once

#include <err.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "arch.h"
#include "victim.h"

#define MAILBOX_MAGIC 0x6c65616b62656e31
/* A power of two, as the device that shows it to a guest demands. */
#define MAILBOX_FILE_BYTES (2 * SHARED_BYTES)
/* Long enough to outlast a trial, so that both sides stay out of the kernel and its cache lines. */
#define PARALLEL_SPINS 20000
#define FIRST_NAP_NS 50000
#define LONGEST_NAP_NS 4000000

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
	bool polled; /* between guests, where no futex reaches */
	bool finished;
	bool planting; /* this turn is for `key`, and not for a run */
	struct table table;
	uint64_t result;
	uint8_t key[KEY_BYTES];
	/* On pages of its own: prefetchers that the handshake trains stop at the page's end. */
	_Alignas(PAGE_BYTES) char shared[SHARED_BYTES];
};

static inline struct mailbox *mailbox_map(int file, off_t offset)
{
	return mmap(NULL, sizeof(struct mailbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
		    file, offset);
}

static inline struct mailbox *mailbox_create(int *file)
{
	struct mailbox *mailbox;

	*file = memfd_create("leakbench", MFD_CLOEXEC);
	if (*file < 0 || ftruncate(*file, MAILBOX_FILE_BYTES))
		err(EXIT_FAILURE, "cannot create the shared memory");
	mailbox = mailbox_map(*file, 0);
	if (mailbox == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map the shared memory");
	mailbox->magic = MAILBOX_MAGIC;
	return mailbox;
}

/* The one that standard input is open at, or NULL. In a guest, that is a place in a device. */
static inline struct mailbox *mailbox_from_input(void)
{
	struct mailbox *mailbox = MAP_FAILED;
	struct stat file;

	if (!fstat(STDIN_FILENO, &file) &&
	    (S_ISCHR(file.st_mode) || file.st_size == MAILBOX_FILE_BYTES))
		mailbox = mailbox_map(STDIN_FILENO, lseek(STDIN_FILENO, 0, SEEK_CUR));
	return mailbox != MAP_FAILED && mailbox->magic == MAILBOX_MAGIC ? mailbox : NULL;
}

static inline void give_turn(struct mailbox *mailbox, enum side side)
{
	mailbox->turn = side;
	if (mailbox->asleep[side])
		syscall(SYS_futex, &mailbox->turn, FUTEX_WAKE, 1, NULL, NULL, 0);
}

/* A guest that sleeps gives up its core. */
static inline void poll_turn(struct mailbox *mailbox, enum side side)
{
	struct timespec nap = { .tv_nsec = FIRST_NAP_NS };

	while (mailbox->turn != side) {
		nanosleep(&nap, NULL);
		if (nap.tv_nsec < LONGEST_NAP_NS)
			nap.tv_nsec *= 2;
	}
}

static inline void await_turn(struct mailbox *mailbox, enum side side)
{
	for (uint32_t left = mailbox->spins; left; left--) {
		if (mailbox->turn == side)
			return;
		relax();
	}
	if (mailbox->polled) {
		poll_turn(mailbox, side);
		return;
	}
	mailbox->asleep[side] = true;
	while (mailbox->turn != side)
		syscall(SYS_futex, &mailbox->turn, FUTEX_WAIT, !side, NULL, NULL, 0);
	mailbox->asleep[side] = false;
}
