// SPDX-License-Identifier: MIT
/* Programs behave as they do without FlushBlocker, and none can hang the kernel. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftest.h"

#define TRAP_FLAG 0x100
#define THREADS 4
#define PAGES 16
#define ROUNDS 200
#define RANDOM_PROGRAMS 100

static char *pages[PAGES];
static long dummy_line;

static long call(const char *entry)
{
	return ((code_t)entry)(&dummy_line);
}

/* Appends functions to one page and calls each, as a JIT compiler does. */
static bool generated_code_runs(void)
{
	char *at = writable_code(2);

	for (uint32_t number = 0; number < 1000; number++) {
		char *function = at;
		uint32_t constant = number * 2654435761u;

		/* Some constants hold the bytes of a flush. */
		if (number % 100 == 0)
			put((char *)&constant, CODE(FLUSH));
		at = put(put(put(at, CODE("\xb8")), (char *)&constant, 4), CODE(RETURN));
		if (call(function) != constant)
			return false;
	}
	return true;
}

static long call_stepped(const char *bytes, size_t length)
{
	char *entry = crowded_page() - length;

	put(entry, bytes, length);
	return call(entry);
}

static bool stepping_is_unseen(void)
{
	return !(call_stepped(CODE("\x9c\x58")) & TRAP_FLAG) &&		 /* pushf; pop %rax */
	       call_stepped(CODE("\x6a\x27\x58\x0f\x05")) == getpid() && /* a system call */
	       call_stepped(CODE("\x9c\x9d\x6a\x07\x58")) == 7;		 /* pushf; popf */
}

static bool dies_of(int signal, const char *entry)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(call(entry));
	return waitpid(child, &status, 0) == child && WIFSIGNALED(status) &&
	       WTERMSIG(status) == signal;
}

static bool stepped_program_sets_trap_flag(void)
{
	char *entry = crowded_page() - 6;

	put(entry, CODE("\x68\x02\x03\x00\x00\x9d")); /* push flags, with TF; popf */
	return dies_of(SIGTRAP, entry);
}

static bool stepped_program_loads_ss(void)
{
	return call_stepped(CODE("\x8c\xd0\x8e\xd0\x6a\x07\x58")) == 7;
}

static bool faults_stay_faults(void)
{
	char *data = map_pages(1, PROT_READ | PROT_WRITE), *cut = writable_code(2);
	char *trap = crowded_page() - 1;

	put(data, CODE(FLUSH RETURN));
	put(cut + PAGE - 2, CODE(FLUSH RETURN));
	protect(cut + PAGE, 1, PROT_NONE);
	put(trap, CODE("\xcc"));
	return dies_of(SIGSEGV, data) && dies_of(SIGSEGV, cut + PAGE - 2) &&
	       dies_of(SIGTRAP, trap) && dies_of(SIGILL, code_page(CODE("\xf0" FLUSH RETURN)));
}

static void *hop(void *wrong)
{
	unsigned int seed = gettid();

	for (int round = 0; round < ROUNDS; round++) {
		int index = rand_r(&seed) % PAGES;

		/* A write that changes nothing still takes the page away from the others. */
		if (round % 8 == 0)
			*(volatile char *)pages[index] = *pages[index];
		*(bool *)wrong |= call(pages[index]) != index;
	}
	return NULL;
}

static bool threads_share_the_registers(void)
{
	bool defended = !access("/proc/flushblocker", F_OK), wrong[THREADS] = {};
	long before = defended ? counter("flushes_skipped") : 0;
	pthread_t threads[THREADS];

	for (int i = 0; i < PAGES; i++) {
		char set_result[] = { 0x6a, i, 0x58 }; /* push $i; pop %rax */

		pages[i] = code_page(set_result, sizeof(set_result));
		put(pages[i] + sizeof(set_result), CODE(FLUSH RETURN));
		/* Unreached flushes, so that pages differ in the breakpoints they need. */
		for (int more = 0; more < i % 6; more++)
			put(pages[i] + 64 + 8 * (size_t)more, CODE(FLUSH));
	}
	for (int i = 0; i < THREADS; i++)
		must(!pthread_create(&threads[i], NULL, hop, &wrong[i]), "a thread");
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return !memchr(wrong, true, THREADS) &&
	       (!defended || counter("flushes_skipped") - before == (long)THREADS * ROUNDS);
}

/* It has no byte that starts a system call, and runs as nobody. */
static void run_random_program(unsigned int seed)
{
	static const char *const pieces[] = { FLUSH,	  "\x66",     "\x48",
					      "\x0f\xae", "\x9c\x9d", "\x8c\xd0\x8e\xd0",
					      "\xeb\xf0", "\x90",     "\x88\x0d\x01\x01\x01\x01" };
	char *start = writable_code(2), *entry = start + PAGE - rand_r(&seed) % 32, *at = entry;
	struct itimerval limit = { .it_value.tv_usec = 300 };

	for (int i = 0; i < 24; i++) {
		const char *piece = pieces[rand_r(&seed) % (sizeof(pieces) / sizeof(*pieces))];

		at = put(at, piece, strlen(piece));
		if (rand_r(&seed) % 16 == 0)
			*at++ = (char)(0x50 + rand_r(&seed) % 0x70);
	}
	must(!setuid(NOBODY) && !setitimer(ITIMER_REAL, &limit, NULL), "preparing");
	_exit(call(entry));
}

static bool random_code_ends(void)
{
	for (unsigned int seed = 0; seed < RANDOM_PROGRAMS; seed++) {
		pid_t child = fork();

		if (!child)
			run_random_program(seed);
		if (waitpid(child, NULL, 0) != child)
			return false;
	}
	return true;
}

const struct fact behaviours[] = {
	{ "code generated at run time gives its results", generated_code_runs },
	{ "a stepped program sees no trap flag, and can make system calls", stepping_is_unseen },
	{ "a stepped program can set the trap flag", stepped_program_sets_trap_flag },
	{ "a stepped program can load SS", stepped_program_loads_ss },
	{ "what faulted still faults, with the same signal", faults_stay_faults },
	{ "threads that compete for the registers lose no flush", threads_share_the_registers },
	{ "random code ends, by itself or by a timer", random_code_ends },
	{},
};
