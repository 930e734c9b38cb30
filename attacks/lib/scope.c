// SPDX-License-Identifier: MIT
#include "scope.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "child.h"
#include "cpu.h"
#include "mailbox.h"
#include "plant.h"
#include "secret.h"
#include "shuffle.h"
#include "status.h"

#define SECRET_STREAM 0x7365637265747321

static struct mailbox *mailbox;
static bool separate;
static size_t bytes_taken;
static uint64_t chance;

static void await_victim(void)
{
	await_turn(mailbox, ATTACKER);
	child_answered = 1;
}

static int victim_cpu_for(enum scope scope, int cpu)
{
	if (scope == CROSS_CORE)
		return neighbour_of(cpu);
	return scope == SMT_SIBLING ? sibling_of(cpu) : cpu;
}

/* In a guest, whose host has made the mailbox and started the victim in another. */
static struct table join_victim(void)
{
	mailbox = mailbox_from_input();
	if (!mailbox)
		errx(EXIT_USAGE, "--scope cross-vm is for a guest that leakbench-pair started");
	await_victim();
	return mailbox->table;
}

static struct table start_victim(const struct options *options, int victim_cpu)
{
	struct table table;
	int file;

	mailbox = mailbox_create(&file);
	if (separate) {
		mailbox->spins = options->scope == SMT_SIBLING ? PARALLEL_SPINS : 0;
		child_start(options->victim_command, victim_cpu, file, options->timeout);
		await_victim();
		table = mailbox->table;
	} else {
		child_watch_own_victim(options->timeout);
		child_inside = true;
		table = victim_setup(mailbox->shared);
		child_inside = false;
	}
	close(file);
	return table;
}

struct target scope_open(const struct options *options)
{
	int cpu = options->cpu < 0 ? last_allowed_cpu() : options->cpu;
	int victim_cpu = victim_cpu_for(options->scope, cpu);
	struct table table;

	bytes_taken = secret_bytes();
	chance = options->seed ^ SECRET_STREAM;
	pin_to(cpu);
	separate = options->scope != SAME_PROCESS;
	table = options->scope == CROSS_VM ? join_victim() : start_victim(options, victim_cpu);
	if (!table.bytes || table.offset > SHARED_BYTES ||
	    table.bytes > SHARED_BYTES - table.offset)
		errx(EXIT_FAILURE, "the victim's table is empty or outside the shared memory");
	return (struct target){ mailbox->shared + table.offset, table.bytes, cpu, options->seed };
}

void scope_draw_secret(unsigned int secret)
{
	uint64_t mask = -(uint64_t)(secret != 0);

	/* Hides that the mask has only two values, or the compiler could branch on it. */
	asm("" : "+r"(mask));
	for (size_t at = 0; at < bytes_taken; at += sizeof(mask)) {
		uint64_t word = next_random(&chance) & mask;

		memcpy(secret_buffer(mailbox->shared) + at, &word, sizeof(word));
	}
}

uint64_t scope_run_victim(unsigned int secret)
{
	uint64_t result;

	if (separate) {
		mailbox->secret = secret;
		give_turn(mailbox, VICTIM);
		await_victim();
		return mailbox->result;
	}
	child_answered = child_inside = true;
	result = victim_run(mailbox->shared, secret);
	child_inside = false;
	return result;
}

void scope_plant_key(const uint8_t *key)
{
	if (!separate) {
		plant_key(key);
		return;
	}
	memcpy(mailbox->key, key, KEY_BYTES);
	mailbox->planting = true;
	give_turn(mailbox, VICTIM);
	await_victim();
	mailbox->planting = false;
	memset(mailbox->key, 0, KEY_BYTES);
}

void scope_close(void)
{
	if (!separate)
		return;
	child_expect_exit();
	mailbox->finished = true;
	give_turn(mailbox, VICTIM);
	if (!mailbox->polled)
		child_wait();
}
