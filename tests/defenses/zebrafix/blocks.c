// SPDX-License-Identifier: MIT
/* Looks at its own memory as it is stored, which `leakbench stores` cannot after a fork or a
 * signal. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zebrafix.h>

#define APART static __attribute__((noinline))
#define SECRET 0x5ec2e7c0u

static volatile uint64_t variable, seen;

/* The compiler cannot tell that this is a pointer, and so leaves the access as it is. */
APART uint64_t raw(uintptr_t doubled)
{
	uint64_t word;

	asm volatile(
#ifdef __x86_64__
		"movq (%1), %0"
#else
		"ldr %0, [%1]"
#endif
		: "=r"(word)
		: "r"(doubled));
	return word;
}

/* The block's first word has a counter's low bits in both modes. */
ZEBRAFIX_SKIP void print_counter(void)
{
	/* The one signal comes at a known point. NOLINTBEGIN(bugprone-signal-handler) */
	printf("%lx\n", raw((uintptr_t)&variable << 1));
	fflush(stdout);
	/* NOLINTEND(bugprone-signal-handler) */
}

ZEBRAFIX void store(int signal)
{
	(void)signal;
	variable = 1;
	print_counter();
}

APART void kill_self(long process)
{
#ifdef __x86_64__
	long number = 62;

	asm volatile("syscall" : "+a"(number) : "D"(process), "S"(SIGUSR1) : "rcx", "r11");
#else
	register long first asm("x0") = process, second asm("x1") = SIGUSR1, number asm("x8") = 129;

	asm volatile("svc #0" : "+r"(first) : "r"(second), "r"(number));
#endif
}

/* The handler runs while this holds the counter in a register. */
ZEBRAFIX void interrupted(long process, int stores)
{
	kill_self(process);
	while (stores--)
		variable = 1;
	print_counter();
}

APART uint32_t descend(int depth)
{
	volatile uint32_t fixed[4], sized[depth + 1];

	fixed[depth % 4] = sized[depth] = SECRET;
	return (depth ? descend(depth - 1) : 0) + fixed[depth % 4] + sized[depth];
}

ZEBRAFIX uint32_t deep(int depth)
{
	return descend(depth);
}

int main(int argc, char **argv)
{
	long left = 0;

	(void)argv;
	seen = deep(100 * argc);
	for (uintptr_t top = (uintptr_t)__builtin_frame_address(0), i = 32; i < 5000; i++)
		left += (uint32_t)raw(top - 8 * i) == SECRET;
	printf("%ld\n", left);

	store(0);
	for (int child = 0; child < 2; child++) {
		if (!fork()) {
			store(0);
			_exit(0);
		}
		wait(NULL);
	}
	signal(SIGUSR1, store);
	for (int stores = 1; stores < 10; stores++)
		interrupted(getpid(), stores);
	return 0;
}
