// SPDX-License-Identifier: MIT
/*
 * A supervisor in the manner of RISC-V's proxy kernel. It switches between two processes, tells the
 * time and calls a module. Every other system call goes to the simulator. There are no interrupts.
 */
#include <asm/unistd.h>
#include <linux/errno.h>
#include <linux/futex.h>

#include "flush.h"

#define USER_ECALL 8
#define ECALL_BYTES 4
#define MSTATUS_MPP (3 << 11)
#define MSTATUS_FS (3 << 13)
#define PMP_ALL 0x1f
#define LINE_BYTES 64
#define BILLION 1000000000

static struct process processes[PROCESSES], *current = processes;
static _Alignas(LINE_BYTES) union message message;
static module_write *module;
static uint64_t module_file;

static struct process *other(void)
{
	return &processes[current == processes];
}

static const struct reply *ask(uint64_t number, const uint64_t *args)
{
	message.call.number = number;
	message.call.process = current != processes;
	for (int arg = 0; arg < 6; arg++)
		message.call.args[arg] = args[arg];
	asm volatile("fence; sd %0, 0(%1); fence" : : "r"(&message), "r"(DOORBELL) : "memory");
	return &message.reply;
}

static void use_page_table(void)
{
	write_csr(satp, current->satp);
	asm volatile("sfence.vma" : : : "memory");
}

static void switch_over(void)
{
	save_floats(current);
	flush_on_switch();
	current = other();
	use_page_table();
	restore_floats(current);
}

static void obey(const struct reply *reply)
{
	if (reply->action == RETRY)
		current->x[0] -= ECALL_BYTES;
	else
		current->x[A0] = reply->result;

	switch ((enum action)reply->action) {
	case RETURN:
		break;
	case REMAP:
		use_page_table();
		break;
	case LOADED:
		module = (module_write *)reply->pc;
		module_file = reply->result;
		asm volatile("fence.i");
		break;
	case START:
		current->x[0] = reply->pc;
		current->x[SP] = reply->sp;
		current->satp = reply->satp;
		current->alive = true;
		use_page_table();
		break;
	case FORK:
		for (int number = 0; number < 32; number++)
			other()->x[number] = number == A0 ? 0 : current->x[number];
		save_floats(other());
		other()->satp = reply->satp;
		other()->scf = current->scf;
		other()->alive = true;
		break;
	case END:
		current->alive = false;
		switch_over();
		break;
	case RETRY:
		switch_over();
		break;
	}
}

/* A waiter may be woken for no reason, so to wait is to let the other process run. */
static void futex(const uint64_t *args)
{
	uint64_t operation = args[1] & FUTEX_CMD_MASK;
	uint32_t word = 0;

	if (operation == FUTEX_WAKE) {
		current->x[A0] = 0;
		return;
	}
	if (operation != FUTEX_WAIT || args[3])
		ask(__NR_futex, args);
	for (int byte = 0; byte < 4; byte++)
		word |= (uint32_t)user_byte(args[0] + byte) << 8 * byte;
	current->x[A0] = word == (uint32_t)args[2] ? 0 : -EAGAIN;
	if (current->x[A0])
		return;
	if (!other()->alive)
		ask(CALL_STUCK, args);
	switch_over();
}

static void tell_time(uint64_t address)
{
	uint64_t nanoseconds = read_csr(mcycle) * (1000 / MHZ);

	set_user_word(address, nanoseconds / BILLION);
	set_user_word(address + 8, nanoseconds % BILLION);
	current->x[A0] = 0;
}

static long call_module(uint64_t address, uint64_t bytes)
{
	_Alignas(8) uint8_t request[LINE_BYTES];

	if (bytes > sizeof(request))
		return -EINVAL;
	for (uint64_t byte = 0; byte < bytes; byte++)
		request[byte] = user_byte(address + byte);
	return module(request, bytes, mark);
}

static void serve(uint64_t number, const uint64_t *args)
{
	bool for_module = module && args[0] == module_file;

	current->x[0] += ECALL_BYTES;
	if (number == __NR_write && for_module) {
		current->x[A0] = call_module(args[1], args[2]);
	} else if (number == __NR_futex) {
		futex(args);
	} else if (number == __NR_clock_gettime) {
		tell_time(args[1]);
	} else if (number == __NR_sched_yield) {
		current->x[A0] = 0;
		if (other()->alive)
			switch_over();
	} else {
		if (number == __NR_close && for_module)
			module = 0;
		obey(ask(number, args));
	}
}

struct process *trap(void)
{
	uint64_t cause = read_csr(mcause);

	flush_on_entry(current);
	if (cause == USER_ECALL)
		serve(current->x[A7], &current->x[A0]);
	else
		obey(ask(CALL_FAULT, (uint64_t[6]){ cause, current->x[0], read_csr(mtval),
						    read_csr(mstatus) & MSTATUS_MPP }));
	flush_on_exit(current);
	return current;
}

struct process *boot(void)
{
	const struct reply *reply;

	write_csr(pmpaddr0, -1l);
	write_csr(pmpcfg0, PMP_ALL);
	write_csr(mcounteren, -1l);
	write_csr(scounteren, -1l);
	write_csr(medeleg, 0);
	write_csr(mie, 0);
	write_csr(mstatus, MSTATUS_FS);
	reply = ask(CALL_BOOT, current->x);
	mode = reply->flush;
	at_entry = reply->at_entry;
	/* Each miss steps the generator that picks a way, which has no seed of its own. */
	for (uint64_t miss = 0; miss < reply->misses; miss++)
		(void)*(volatile char *)(RAM_BASE + RAM_BYTES - (miss + 1) * LINE_BYTES);
	obey(reply);
	return current;
}
