// SPDX-License-Identifier: MIT
/* System calls that are not listed here fail with ENOSYS. Files can only be read. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "process.h"

#define PAGE 4096
#define ARCH_SET_FS 0x1002
#define ARM_SUPERVISOR_CALL 2

enum call {
	READ,
	WRITE,
	OPENAT,
	CLOSE,
	LSEEK,
	BRK,
	MMAP,
	MUNMAP,
	MPROTECT,
	GETRANDOM,
	CLOCK,
	ARCH_PRCTL,
	EXIT,
	EXIT_GROUP,
	CLONE,
	CLONE3,
	VFORK,
	EXECVE,
	TGKILL,
	CALLS
};

static const struct convention {
	int numbers[CALLS];
	int number, arguments[4], result, stack, pc;
} x86 = {
	{ 0, 1, 257, 3, 8, 12, 9, 11, 10, 318, 228, 158, 60, 231, 56, 435, 58, 59, 234 },
	UC_X86_REG_RAX,
	{ UC_X86_REG_RDI, UC_X86_REG_RSI, UC_X86_REG_RDX, UC_X86_REG_R10 },
	UC_X86_REG_RAX, UC_X86_REG_RSP, UC_X86_REG_RIP,
}, arm = {
	{ 63, 64, 56, 57, 62, 214, 222, 215, 226, 278, 113, -1, 93, 94, 220, 435, -1, 221, 131 },
	UC_ARM64_REG_X8,
	{ UC_ARM64_REG_X0, UC_ARM64_REG_X1, UC_ARM64_REG_X2, UC_ARM64_REG_X3 },
	UC_ARM64_REG_X0, UC_ARM64_REG_SP, UC_ARM64_REG_PC,
};

static const struct convention *convention;
static char *memory;
/* The heap grows up to `mapped`, which grows down from the stack. Neither is used twice. */
static uint64_t heap, mapped = PROCESS_BYTES - STACK_BYTES;
static int status;

static uint64_t get(uc_engine *engine, int reg)
{
	uint64_t value = 0;

	uc_reg_read(engine, reg, &value);
	return value;
}

static void *buffer(uint64_t address, uint64_t bytes)
{
	if (address >= PROCESS_BYTES || bytes > PROCESS_BYTES - address)
		errx(EXIT_FAILURE, "the program gave a system call a pointer outside its memory");
	return memory + address;
}

static long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

static long map(uint64_t bytes, uint64_t flags)
{
	if (!(flags & MAP_ANONYMOUS) || flags & MAP_FIXED || bytes >= mapped - heap - PAGE)
		return -ENOMEM;
	return mapped = (mapped - bytes) / PAGE * PAGE;
}

static long carry_out(uc_engine *engine, enum call call, const uint64_t *a)
{
	switch (call) {
	case READ:
		return or_errno(read(a[0], buffer(a[1], a[2]), a[2]));
	case WRITE:
		/* Standard output is for the findings. */
		return or_errno(write(STDERR_FILENO, buffer(a[1], a[2]), a[2]));
	case OPENAT:
		return a[2] & O_ACCMODE ? -EROFS : or_errno(open(buffer(a[1], 1), O_RDONLY));
	case CLOSE:
		return (int)a[0] > STDERR_FILENO ? or_errno(close(a[0])) : 0;
	case LSEEK:
		return or_errno(lseek(a[0], a[1], a[2]));
	case BRK:
		return heap = a[0] > heap && a[0] < mapped - PAGE ? a[0] : heap;
	case MMAP:
		return map(a[1], a[3]);
	case MUNMAP:
	case MPROTECT:
		return 0;
	case GETRANDOM:
		return or_errno(getrandom(buffer(a[0], a[1]), a[1], GRND_INSECURE));
	case CLOCK:
		return or_errno(clock_gettime(a[0], buffer(a[1], sizeof(struct timespec))));
	case ARCH_PRCTL:
		return a[0] == ARCH_SET_FS ? uc_reg_write(engine, UC_X86_REG_FS_BASE, &a[1])
					   : -EINVAL;
	case EXIT:
	case EXIT_GROUP:
		status = a[0] & 0xff;
		return uc_emu_stop(engine);
	case CLONE:
	case CLONE3:
	case VFORK:
	case EXECVE:
		errx(EXIT_FAILURE,
		     "the program starts a thread or a process; trace one that does not");
	case TGKILL:
		errx(EXIT_FAILURE, "the program raised signal %d", (int)a[2]);
	default:
		return -ENOSYS;
	}
}

static void on_system_call(uc_engine *engine, void *unused)
{
	int64_t number = get(engine, convention->number), result;
	uint64_t arguments[4];
	enum call call = 0;

	(void)unused;
	while (call < CALLS && convention->numbers[call] != number)
		call++;
	for (int i = 0; i < 4; i++)
		arguments[i] = get(engine, convention->arguments[i]);
	result = carry_out(engine, call, arguments);
	uc_reg_write(engine, convention->result, &result);
}

static void on_exception(uc_engine *engine, uint32_t number, void *unused)
{
	if (number != ARM_SUPERVISOR_CALL)
		errx(EXIT_FAILURE, "the program took exception %u at %#lx", number,
		     get(engine, convention->pc));
	on_system_call(engine, unused);
}

static void map_range(uc_engine *engine, uint64_t start, uint64_t end, uint32_t access)
{
	if (start < end)
		stores_check(uc_mem_map_ptr(engine, start, end - start, access, memory + start),
			     "map the program");
}

int process_run(uc_engine *engine, const struct process *process)
{
	uc_hook hook;
	uc_err ended;

	convention = process->arch == UC_ARCH_X86 ? &x86 : &arm;
	memory = process->memory;
	heap = process->heap;
	/* Stores to pages that may execute are many times slower. */
	map_range(engine, PAGE, process->code_start, UC_PROT_READ | UC_PROT_WRITE);
	map_range(engine, process->code_start, process->code_end, UC_PROT_ALL);
	map_range(engine, process->code_end, PROCESS_BYTES, UC_PROT_READ | UC_PROT_WRITE);
	if (convention == &x86)
		uc_hook_add(engine, &hook, UC_HOOK_INSN, on_system_call, NULL, 1, 0,
			    UC_X86_INS_SYSCALL);
	else
		uc_hook_add(engine, &hook, UC_HOOK_INTR, on_exception, NULL, 1, 0);
	uc_reg_write(engine, convention->stack, &process->stack);
	status = -1;
	ended = uc_emu_start(engine, process->entry, 0, 0, 0);
	if (ended == UC_ERR_INSN_INVALID)
		errx(EXIT_FAILURE, "Unicorn lacks the instruction at %#lx; build without AVX",
		     get(engine, convention->pc));
	if (status < 0)
		errx(EXIT_FAILURE, "the program crashed at %#lx: %s", get(engine, convention->pc),
		     uc_strerror(ended));
	return status;
}
