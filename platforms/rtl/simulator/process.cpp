// SPDX-License-Identifier: MIT
/* The lives of the two processes, and the system calls that are not for files or memory. */
#include "process.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <format>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "chip.h"
#include "numbers.h"

namespace
{
const uint64_t FIRST_ID = 100, SIGNAL_STATUS = 128;
enum {
	ILLEGAL = 2,
	BREAKPOINT = 3,
	MISALIGNED_LOAD = 4,
	MISALIGNED_STORE = 6
};

std::optional<Process> processes[PROCESSES];
std::optional<int> child_status; /* until the parent has waited for it */

int as_shell_says(int status)
{
	return WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

reply end(uint64_t which, int status, const std::string &why = "")
{
	if (!which)
		throw Stop{ as_shell_says(status), why };
	if (!why.empty())
		fprintf(stderr, "%s\n", why.c_str());
	for (auto [number, own] : processes[which]->files)
		close(own);
	processes[which].reset();
	child_status = status;
	return { .action = END };
}

reply fault(const call &call)
{
	uint64_t cause = call.args[0];
	int signal = cause == ILLEGAL ? SIGILL : cause == BREAKPOINT ? SIGTRAP : SIGSEGV;
	std::string where = std::format(" at pc {:#x}, with {:#x}", call.args[1], call.args[2]);

	if (call.args[3])
		throw Stop{ 1, "the supervisor or its module took a fault" + where };
	if (cause == MISALIGNED_LOAD || cause == MISALIGNED_STORE)
		throw Stop{ UNSUPPORTED,
			    "the supervisor does not emulate the misaligned access" + where };
	return end(call.process, signal, strsignal(signal) + where);
}

reply become(Process &process, Program program)
{
	process.space = program.space;
	return {
		.action = START, .satp = program.space.satp(), .pc = program.pc, .sp = program.sp
	};
}

reply fork_process(const call &call)
{
	const uint64_t harmless = CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID;

	if ((call.args[0] & ~harmless) != SIGCHLD || call.process || processes[1] || child_status)
		lacking("clone for a thread, or for a third process");

	Process &child = processes[1].emplace(processes[0]->space.forked());

	for (auto [number, own] : processes[0]->files)
		child.files[number] =
			fcntl(own, fcntl(own, F_GETFD) ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
	if (call.args[0] & CLONE_CHILD_SETTID)
		child.space.put<int>(call.args[4], FIRST_ID + 1);
	return { .action = FORK, .result = FIRST_ID + 1, .satp = child.space.satp() };
}

Words words_at(const Space &space, uint64_t list)
{
	Words words;

	while (uint64_t word = space.get<uint64_t>(list + 8 * words.size()))
		words.push_back(space.read_text(word));
	return words;
}

reply execute(Process &process, const uint64_t *args)
{
	const Space &space = process.space;
	Program program = load_program(space.read_text(args[0]), words_at(space, args[1]),
				       words_at(space, args[2]));

	std::erase_if(process.files,
		      [](auto file) { return fcntl(file.second, F_GETFD) && !close(file.second); });
	return become(process, program);
}

reply await_child(const call &call)
{
	if (call.process || !(processes[1] || child_status))
		throw Failure{ ECHILD };
	if (!child_status)
		return returning(0, call.args[2] & WNOHANG ? RETURN : RETRY);
	if (call.args[1])
		processes[0]->space.put(call.args[1], *child_status);
	child_status.reset();
	return returning(FIRST_ID + 1);
}

/* No signal tells the parent that its child has ended, so it would wait for ever. */
[[noreturn]] void stuck()
{
	int status = as_shell_says(child_status.value_or(0));

	if (status == UNSUPPORTED)
		throw Stop{ status, "" };
	if (child_status)
		throw Stop{ 1, std::format("the second process ended with status {}", status) };
	throw Stop{ 1, "the only process waits for another" };
}

/* Fills what a call reports of the former state, which is always the default. */
reply zero(const Space &space, uint64_t address, uint64_t bytes)
{
	space.write(address, std::string(address ? bytes : 0, 0));
	return returning(0);
}

reply other_call(Process &process, const call &call)
{
	const uint64_t *args = call.args;
	const Space &space = process.space;

	switch (call.number) {
	case CALL_FAULT:
		return fault(call);
	case CALL_STUCK:
		stuck();
	case NR_clone:
		return fork_process(call);
	case NR_execve:
		return execute(process, args);
	case NR_wait4:
		return await_child(call);
	case NR_exit:
	case NR_exit_group:
		return end(call.process, W_EXITCODE(args[0] % 256, 0));
	case NR_tgkill:
		if (args[2] != SIGABRT)
			lacking("tgkill, other than for abort");
		return end(call.process, SIGABRT, strsignal(SIGABRT));
	case NR_getpid:
	case NR_gettid:
	case NR_set_tid_address:
		return returning(FIRST_ID + call.process);
	case NR_getppid:
		return returning(FIRST_ID + call.process - 1);
	case NR_getrandom:
		space.write(args[0], random_bytes(args[1] % RAM_BYTES));
		return returning(args[1] % RAM_BYTES);
	case NR_getcpu:
		zero(space, args[1], sizeof(int));
		return zero(space, args[0], sizeof(int));
	case NR_sched_getaffinity:
		space.put<uint64_t>(args[2], 1);
		return returning(sizeof(uint64_t));
	case NR_sched_setaffinity:
		return returning(space.get<uint8_t>(args[2]) & 1 ? 0 : -EINVAL);
	/* The cycle limit stands in for an attack's watchdog. No signal is delivered. */
	case NR_rt_sigaction:
		return zero(space, args[2], 24);
	case NR_rt_sigprocmask:
		return zero(space, args[2], 8);
	case NR_sigaltstack:
		return zero(space, args[1], 24);
	case NR_setitimer:
		return zero(space, args[2], 32);
	/* The C library, or an attack, tries these and does without them. */
	case NR_madvise:
	case NR_mremap:
	case NR_prctl:
	case NR_prlimit64:
	case NR_readlinkat:
	case NR_riscv_hwprobe:
	case NR_rseq:
	case NR_set_robust_list:
		throw Failure{ ENOSYS };
	default:
		lacking(name_of(call.number));
	}
}
} // namespace

void lacking(const std::string &what)
{
	throw Stop{ UNSUPPORTED, "the rtl's supervisor lacks the system call " + what };
}

reply start(const std::string &path, const Words &args, const Words &environment)
{
	Process &first = processes[0].emplace();

	for (int number : { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO })
		first.files[number] = dup(number);
	return become(first, load_program(path, args, environment));
}

reply system_call(const call &call)
{
	Process &process = *processes[call.process];

	try {
		for (auto kind : { file_call, memory_call })
			if (auto found = kind(process, call))
				return *found;
		return other_call(process, call);
	} catch (const Failure &failure) {
		return returning(-failure.number);
	}
}
