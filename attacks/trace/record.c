// SPDX-License-Identifier: MIT
/*
 * The emulator stops inside the victim's first request for a secret, and forks there for each
 * call. So no call sees the heap, or anything else, as another left it.
 */
#include "record.h"

#include <assert.h>
#include <err.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process.h"
#include "status.h"
#include "stores.h"
#include "traced.h"
#include "victim.h"

#define MAX_SETUP_INSTRUCTIONS (16ull * MAX_STEPS)

static struct process process;
static void (*study)(size_t secret_bytes);
static uint64_t entropy;
static jmp_buf to_victim;

/* In a forked process, what it is for. */
static struct call call;
static struct trace *trace;

static uint64_t next_pc, setup_instructions;
static struct frame {
	uint64_t way_back, stack;
} frames[MAX_DEPTH];
static size_t depth;

static void add(uint32_t step)
{
	if (trace->count == MAX_STEPS)
		errx(EXIT_FAILURE,
		     "the victim hangs, or one call has over %u million instructions and accesses; "
		     "trace a smaller operation",
		     MAX_STEPS / 1000000);
	trace->steps[trace->count++] = step;
}

/* Told by their effect and not by their opcodes, which serves every architecture. */
static uint32_t kind_of_jump(uc_engine *engine, uint64_t pc)
{
	bool pushed = process.arch != UC_ARCH_X86 ||
		      (trace->count && trace->steps[trace->count - 1] & ACCESS);

	if (depth && pc == frames[depth - 1].way_back &&
	    process_stack_pointer(engine) >= frames[depth - 1].stack) {
		depth--;
		return RETURNED;
	}
	if (!pushed || process_return_address(engine) != next_pc)
		return 0;
	if (depth == MAX_DEPTH)
		errx(EXIT_FAILURE, "the victim's calls nest more than %d deep", MAX_DEPTH);
	frames[depth++] = (struct frame){ next_pc, process_stack_pointer(engine) };
	return ENTERED;
}

/* Unicorn takes some of these for their SSE forms, and computes something else without a word. */
static void refuse_avx(uint64_t pc)
{
	uint8_t first = process.memory[pc];

	if (process.arch == UC_ARCH_X86 && (first == 0xc4 || first == 0xc5 || first == 0x62))
		errx(EXIT_UNSUPPORTED,
		     "Unicorn lacks the instruction at %#lx; build the victim without AVX and BMI",
		     pc);
}

static void on_code(uc_engine *engine, uint64_t pc, uint32_t size, void *unused)
{
	(void)unused;
	refuse_avx(pc);
	if (!trace) {
		if (++setup_instructions == MAX_SETUP_INSTRUCTIONS)
			errx(EXIT_FAILURE, "the victim hangs in victim_setup()");
		return;
	}
	add(pc == next_pc ? pc : pc | kind_of_jump(engine, pc));
	next_pc = pc + size;
}

static void on_access(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
		      int64_t value, void *unused)
{
	(void)engine, (void)type, (void)size, (void)value, (void)unused;
	if (trace)
		add(address | ACCESS);
}

static long on_call(const uint64_t *arguments)
{
	if (arguments[0] == TRACED_RESULT) {
		trace->result = arguments[1];
		if (!call.earlier--)
			_exit(EXIT_SUCCESS);
		return 0;
	}
	if (!trace && !setjmp(to_victim)) {
		study(arguments[2]);
		exit(EXIT_SUCCESS);
	}
	assert(trace); /* only a forked process gets here */
	memcpy(process.memory + arguments[1], call.bytes, arguments[2]);
	trace->count = depth = next_pc = 0;
	return call.class;
}

void record_open(char **command, void (*given)(size_t secret_bytes))
{
	uc_engine *engine;
	uc_hook hook;
	int status;

	study = given;
	process = process_load(command);
	process.name = "the victim";
	process.entropy = &entropy;
	process.on_call = on_call;
	if (process.code_end > RETURNED)
		errx(EXIT_UNSUPPORTED, "the victim's code lies beyond 512 MiB");
	engine = stores_engine(process.arch);
	stores_check(uc_hook_add(engine, &hook, UC_HOOK_CODE, on_code, NULL, 1, 0), "watch code");
	stores_check(uc_hook_add(engine, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, on_access,
				 NULL, 1, 0),
		     "watch memory");
	status = process_run(engine, &process);
	/* Then it has given its own reason. */
	if (status == EXIT_UNSUPPORTED || status == EXIT_FAILURE)
		exit(status);
	errx(EXIT_FAILURE, "the victim ended with status %d: it has to return, not exit", status);
}

struct trace *record_allocate(void)
{
	struct trace *room = mmap(NULL, sizeof(*room), PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (room == MAP_FAILED)
		err(EXIT_FAILURE, "cannot hold a trace");
	return room;
}

void record(const struct call *wanted, struct trace *into)
{
	static uint8_t bytes[MAX_SECRET_BYTES];
	pid_t child = fork();
	int status;

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		call = *wanted;
		/* The jump leaves the caller's frames behind. */
		call.bytes = memcpy(bytes, wanted->bytes, sizeof(bytes));
		entropy = call.entropy;
		trace = into;
		longjmp(to_victim, 1);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot start a call of the victim");
	if (WIFSIGNALED(status))
		errx(EXIT_FAILURE, "the emulator was killed by signal %d", WTERMSIG(status));
	if (status)
		_exit(WEXITSTATUS(status));
}
