// SPDX-License-Identifier: MIT
/* Who runs the flush, and who else wants the debug registers or the flags. */
#include <asm/ldt.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "selftest.h"

#define DEBUG_REGISTERS 4
#define RESUME_FLAG 0x10000

static char *_Atomic shared_code;

static char *used_flush(void)
{
	char *entry = code_page(CODE(FLUSH RETURN));

	evicts(entry);
	return entry;
}

static bool in_child(void)
{
	char *entry = used_flush();
	pid_t child = fork();

	if (!child)
		_exit(evicts(entry));
	return child_said_yes(child);
}

static bool after_exec(void)
{
	pid_t child = fork();

	if (!child)
		must(execl("/proc/self/exe", "selftest", "--flush", NULL) >= 0, "exec");
	return child_said_yes(child);
}

static void *flush_when_told(void *evicted)
{
	while (!shared_code)
		;
	*(bool *)evicted = evicts(shared_code);
	return NULL;
}

/* The thread is already running when another one makes the page executable. */
static bool in_thread(void)
{
	pthread_t thread;
	bool evicted;

	must(!pthread_create(&thread, NULL, flush_when_told, &evicted), "a thread");
	usleep(1000);
	shared_code = used_flush();
	pthread_join(thread, NULL);
	return evicted;
}

static bool beside_perf(void)
{
	char *entry = used_flush(), *watched = code_page(CODE(RETURN RETURN RETURN RETURN));
	int events[DEBUG_REGISTERS];

	for (int i = 0; i < DEBUG_REGISTERS; i++) {
		struct perf_event_attr wanted = {
			.type = PERF_TYPE_BREAKPOINT,
			.size = sizeof(wanted),
			.bp_type = HW_BREAKPOINT_X,
			.bp_addr = (uintptr_t)&watched[i],
			.bp_len = sizeof(long),
			.exclude_kernel = 1,
		};

		events[i] = syscall(SYS_perf_event_open, &wanted, 0, -1, -1, 0);
		must(events[i] >= 0, "a perf breakpoint");
	}

	bool evicted = evicts(entry);

	for (int i = 0; i < DEBUG_REGISTERS; i++) {
		uint64_t count = 0;

		((code_t)&watched[i])(NULL);
		must(read(events[i], &count, sizeof(count)) > 0 && count == 1, "perf's count");
		close(events[i]);
	}
	return evicts(entry) || evicted;
}

static void set_debug_register(pid_t child, int number, uintptr_t value)
{
	must(!ptrace(PTRACE_POKEUSER, child, offsetof(struct user, u_debugreg[number]), value),
	     "setting a debug register");
}

/* The debugger breaks at @entry, and then goes on in the given way, once. */
static bool debugged(char *entry, enum __ptrace_request go_on)
{
	struct user_regs_struct registers;
	pid_t child = fork();
	int status;

	if (!child) {
		must(!ptrace(PTRACE_TRACEME, 0, 0, 0) && !raise(SIGSTOP), "being traced");
		_exit(evicts(entry));
	}
	waitpid(child, &status, 0);
	set_debug_register(child, 0, (uintptr_t)entry);
	set_debug_register(child, 7, 1);
	ptrace(PTRACE_CONT, child, 0, 0);
	waitpid(child, &status, 0);
	must(!ptrace(PTRACE_GETREGS, child, 0, &registers) && registers.rip == (uintptr_t)entry,
	     "the debugger's breakpoint");
	ptrace(go_on, child, 0, 0);
	if (go_on != PTRACE_CONT) {
		waitpid(child, &status, 0);
		must(WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP, "the debugger's step");
		ptrace(PTRACE_CONT, child, 0, 0);
	}
	return child_said_yes(child);
}

static bool under_debugger(void)
{
	return debugged(code_page(CODE("\x90" FLUSH RETURN)), PTRACE_CONT);
}

static bool stepped_by_debugger(void)
{
	return debugged(code_page(CODE("\x90" FLUSH "\x90" FLUSH RETURN)), PTRACE_SINGLEBLOCK);
}

static void resume_at_flush(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	(void)signal;
	(void)info;
	registers[REG_RIP] += 2;
	registers[REG_EFL] |= RESUME_FLAG;
}

static bool by_sigreturn(void)
{
	struct sigaction action = { .sa_sigaction = resume_at_flush, .sa_flags = SA_SIGINFO };

	must(!sigaction(SIGILL, &action, NULL), "sigaction");
	return evicts(code_page(CODE("\x0f\x0b" FLUSH RETURN))); /* ud2 first */
}

static bool by_iret(void)
{
	return evicts(code_page(CODE("\x48\x89\xe2"		    /* mov %rsp, %rdx */
				     "\x8c\xd0\x50\x52"		    /* push %ss; push %rdx */
				     "\x68\x02\x02\x01\x00"	    /* push flags, with RF */
				     "\x8c\xc8\x50"		    /* push %cs */
				     "\x48\x8d\x05\x03\x00\x00\x00" /* lea 3(%rip), %rax */
				     "\x50\x48\xcf"		    /* push %rax; iretq */
				     FLUSH RETURN)));
}

/* The instruction pointer is 0 at the flush, in 32-bit code. */
static bool in_own_segment(void)
{
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);

	must(page != MAP_FAILED, "mmap");

	char *inside = put(page, CODE("\x49\x89\xe0"		    /* mov %rsp, %r8 */
				      "\x8c\xd0\x8e\xd8"	    /* %ds = %ss */
				      "\xff\x2d\x00\x00\x00\x00"    /* ljmp *0(%rip) */
				      "\x00\x00\x00\x00\x07\x00")); /* to 0 in the LDT's first */
	char *back = put(inside, CODE(FLUSH "\xea"));		    /* ljmp */
	uint32_t target = (uintptr_t)back + 6;
	struct user_desc segment = {
		.base_addr = (uintptr_t)inside, .limit = 64, .seg_32bit = 1, .contents = 2
	};

	put(put(back, (char *)&target, 4), CODE("\x33\x00\x4c\x89\xc4" RETURN)); /* mov %r8, %rsp */
	/* So that the page is stepped: QEMU crashes at a breakpoint in a segment with a base. */
	put(page + PAGE / 2, CODE(FLUSH FLUSH FLUSH FLUSH));
	needs(!syscall(SYS_modify_ldt, 1, &segment, sizeof(segment)));
	return evicts(page);
}

const struct route contexts[] = {
	{ "a child process", in_child, ALWAYS },
	{ "a new program", after_exec, ALWAYS },
	{ "another thread", in_thread, ALWAYS },
	{ "perf holds all debug registers, and they work", beside_perf, ALWAYS },
	{ "a debugger holds a debug register, and it works", under_debugger, ALWAYS },
	{ "a debugger steps by blocks", stepped_by_debugger, ALWAYS },
	{ "a code segment of its own", in_own_segment, ALWAYS },
	{ "sigreturn with the resume flag", by_sigreturn, ALWAYS },
	{ "iret with the resume flag", by_iret, ONLY_STRICT },
	{},
};
