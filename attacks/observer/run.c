// SPDX-License-Identifier: MIT
/* System calls that are not listed here fail with ENOSYS. Files can only be read. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "process.h"
#include "shuffle.h"
#include "status.h"
#include "stores.h"
#include "traced.h"

#define ARGUMENTS 6
#define ARCH_SET_FS 0x1002
#define ARM_UNDEFINED 1
#define ARM_SUPERVISOR_CALL 2
#define RISCV_ILLEGAL 2
#define RISCV_USER_CALL 8
#define RISCV_FLOATS_ON 0x2000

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
	FUTEX,
	GETPID,
	CALLS
};

static const int x86_numbers[CALLS] = { 0,   1,	 257, 3,  8,   12, 9,  11,  10,	 318, 228,
					158, 60, 231, 56, 435, 58, 59, 234, 202, 39 };
/* AArch64 and RISC-V share Linux's generic table. */
static const int generic_numbers[CALLS] = { 63, 64, 56, 57,  62,  214, 222, 215, 226, 278, 113,
					    -1, 93, 94, 220, 435, -1,  221, 131, 98,  172 };

static const struct convention {
	const int *numbers;
	int number, arguments[ARGUMENTS], result, stack, pc, link;
} x86 = {
	x86_numbers,
	UC_X86_REG_RAX,
	{ UC_X86_REG_RDI, UC_X86_REG_RSI, UC_X86_REG_RDX, UC_X86_REG_R10, UC_X86_REG_R8,
	  UC_X86_REG_R9 },
	UC_X86_REG_RAX, UC_X86_REG_RSP, UC_X86_REG_RIP, 0,
}, arm = {
	generic_numbers,
	UC_ARM64_REG_X8,
	{ UC_ARM64_REG_X0, UC_ARM64_REG_X1, UC_ARM64_REG_X2, UC_ARM64_REG_X3, UC_ARM64_REG_X4,
	  UC_ARM64_REG_X5 },
	UC_ARM64_REG_X0, UC_ARM64_REG_SP, UC_ARM64_REG_PC, UC_ARM64_REG_LR,
}, riscv = {
	generic_numbers,
	UC_RISCV_REG_A7,
	{ UC_RISCV_REG_A0, UC_RISCV_REG_A1, UC_RISCV_REG_A2, UC_RISCV_REG_A3, UC_RISCV_REG_A4,
	  UC_RISCV_REG_A5 },
	UC_RISCV_REG_A0, UC_RISCV_REG_SP, UC_RISCV_REG_PC, UC_RISCV_REG_RA,
};

static const struct convention *convention;
static const struct process *running;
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

uint64_t process_pc(uc_engine *engine)
{
	return get(engine, convention->pc);
}

uint64_t process_stack_pointer(uc_engine *engine)
{
	return get(engine, convention->stack);
}

uint64_t process_return_address(uc_engine *engine)
{
	uint64_t address = 0;

	if (convention->link)
		return get(engine, convention->link);
	uc_mem_read(engine, process_stack_pointer(engine), &address, sizeof(address));
	return address;
}

void *process_buffer(uint64_t address, uint64_t bytes)
{
	if (address >= PROCESS_BYTES || bytes > PROCESS_BYTES - address)
		errx(EXIT_FAILURE, "%s gave a system call a pointer outside its memory",
		     running->name);
	return memory + address;
}

static long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

long process_reserve(uint64_t bytes)
{
	if (bytes >= mapped - heap - PAGE)
		return -ENOMEM;
	return mapped = (mapped - bytes) / PAGE * PAGE;
}

static long draw(uint8_t *into, uint64_t bytes)
{
	if (!running->entropy)
		return or_errno(getrandom(into, bytes, GRND_INSECURE));
	for (uint64_t at = 0; at < bytes; at++)
		into[at] = next_random(running->entropy);
	return bytes;
}

static long carry_out(uc_engine *engine, enum call call, const uint64_t *a)
{
	switch (call) {
	case READ:
		return or_errno(read(a[0], process_buffer(a[1], a[2]), a[2]));
	case WRITE:
		/* Standard output is for the findings. */
		return or_errno(write(STDERR_FILENO, process_buffer(a[1], a[2]), a[2]));
	case OPENAT:
		return a[2] & O_ACCMODE ? -EROFS
					: or_errno(open(process_buffer(a[1], 1), O_RDONLY));
	case CLOSE:
		return (int)a[0] > STDERR_FILENO ? or_errno(close(a[0])) : 0;
	case LSEEK:
		return or_errno(lseek(a[0], a[1], a[2]));
	case BRK:
		return heap = a[0] > heap && a[0] < mapped - PAGE ? a[0] : heap;
	case MMAP:
		return a[3] & MAP_ANONYMOUS && !(a[3] & MAP_FIXED) ? process_reserve(a[1])
								   : -ENOMEM;
	case MUNMAP:
	case MPROTECT:
	case FUTEX:
		return 0;
	case GETPID:
		return 1;
	case GETRANDOM:
		return draw(process_buffer(a[0], a[1]), a[1]);
	case CLOCK:
		return or_errno(clock_gettime(a[0], process_buffer(a[1], sizeof(struct timespec))));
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
		errx(EXIT_UNSUPPORTED, "%s starts a thread or a process; trace one that does not",
		     running->name);
	case TGKILL:
		errx(EXIT_FAILURE, "%s raised signal %d: %s", running->name, (int)a[2],
		     strsignal(a[2]));
	default:
		return -ENOSYS;
	}
}

static void on_system_call(uc_engine *engine, void *unused)
{
	int64_t number = get(engine, convention->number), result;
	uint64_t arguments[ARGUMENTS];
	enum call call = 0;

	(void)unused;
	while (call < CALLS && convention->numbers[call] != number)
		call++;
	for (int i = 0; i < ARGUMENTS; i++)
		arguments[i] = get(engine, convention->arguments[i]);
	if (number == PROCESS_CALL && running->on_call)
		result = running->on_call(arguments);
	else if (!running->intercept || !running->intercept(engine, number, arguments, &result))
		result = carry_out(engine, call, arguments);
	uc_reg_write(engine, convention->result, &result);
}

static _Noreturn void lacks_instruction(uc_engine *engine)
{
	errx(EXIT_UNSUPPORTED,
	     "Unicorn lacks the instruction at %#lx; build %s without AVX or other recent "
	     "extensions",
	     get(engine, convention->pc), running->name);
}

static void on_exception(uc_engine *engine, uint32_t number, void *unused)
{
	if (number == (convention == &arm ? ARM_UNDEFINED : RISCV_ILLEGAL))
		lacks_instruction(engine);
	if (number != (convention == &arm ? ARM_SUPERVISOR_CALL : RISCV_USER_CALL))
		errx(EXIT_FAILURE, "%s crashed at %#lx, with exception %u", running->name,
		     get(engine, convention->pc), number);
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

	convention = process->arch == UC_ARCH_X86     ? &x86
		     : process->arch == UC_ARCH_ARM64 ? &arm
						      : &riscv;
	running = process;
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
	if (convention == &riscv)
		uc_reg_write(engine, UC_RISCV_REG_MSTATUS, &(uint64_t){ RISCV_FLOATS_ON });
	status = -1;
	ended = uc_emu_start(engine, process->entry, 0, 0, 0);
	if (ended == UC_ERR_INSN_INVALID)
		lacks_instruction(engine);
	if (status < 0)
		errx(EXIT_FAILURE, "%s crashed at %#lx: %s", process->name,
		     get(engine, convention->pc), uc_strerror(ended));
	return status;
}
