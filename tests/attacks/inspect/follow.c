// SPDX-License-Identifier: MIT
/*
 * Single-steps our own victim with x86's trap flag. Takes a number of time slots to skip, and then
 * classes. Prints the marked bytes, and how far the announced offset is from the square routine's.
 * For each class, it prints the result, whether that routine ran, and a hash of the code and stack
 * addresses that were on no marked page.
 */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "protect.h"
#include "service.h"
#include "victim.h"

#define TRAP_FLAG 0x100

/* The test has the linker set this to the library's routine. */
extern const char square[];

static struct {
	uintptr_t start, bytes;
} regions[3];
static int count;
static struct service service;
static volatile uint64_t strays;
static volatile bool following, squared;

void protect_region(const void *start, size_t length)
{
	regions[count].start = (uintptr_t)start;
	regions[count++].bytes = length;
}

void protect_enter(void)
{
}

void protect_leave(void)
{
}

static void note(uintptr_t address)
{
	for (int region = 0; region < count; region++)
		if (address - regions[region].start < regions[region].bytes)
			return;
	strays = strays * 31 + address;
}

static void on_step(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	(void)signal;
	(void)info;
	note(registers[REG_RIP]);
	note(registers[REG_RSP]);
	squared |= registers[REG_RIP] == (greg_t)square;
	registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | following * TRAP_FLAG;
}

int main(int argc, char **argv)
{
	static char stack[1 << 16];
	struct sigaction action = { .sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK };

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGTRAP, &action, NULL);
	victim_setup(&service);
	printf("%" PRIuPTR "\n", regions[0].bytes + regions[1].bytes + regions[2].bytes);
	printf("%" PRIuPTR "\n", ((uintptr_t)square - service.offsets[0]) % PAGE_BYTES);
	for (long skipped = strtol(argv[1], NULL, 10); skipped; skipped--)
		victim_run(&service, 0);
	for (int at = 2; at < argc; at++) {
		unsigned int secret = strtoul(argv[at], NULL, 10);
		uint64_t result;

		strays = squared = false;
		following = true;
		raise(SIGTRAP);
		result = victim_run(&service, secret);
		following = false;
		printf("%" PRIu64 "\n%d\n%" PRIu64 "\n", result, squared, strays);
	}
	return EXIT_SUCCESS;
}
