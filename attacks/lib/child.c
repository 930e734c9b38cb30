// SPDX-License-Identifier: MIT
/* Signals do the watching, so that a trial pays for no timer and no extra system call. */
#include "child.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cpu.h"
#include "status.h"

volatile sig_atomic_t child_answered, child_inside;
static pid_t child;

/* Signal handlers may not use stdio. */
static void say(const char *text)
{
	if (write(STDERR_FILENO, text, strlen(text)) < 0)
		_exit(EXIT_FAILURE);
}

static _Noreturn void give_up(const char *what, int number, const char *meaning)
{
	char digits[4] = "";
	int first = sizeof(digits) - 1;

	for (int rest = number; rest > 0 || (rest == 0 && first == 3); rest /= 10)
		digits[--first] = '0' + rest % 10;
	say(program_invocation_short_name);
	say(": the victim ");
	say(what);
	say(&digits[first]);
	say(*meaning ? ": " : "");
	say(meaning);
	say("\n");
	_exit(EXIT_FAILURE);
}

static _Noreturn void report_signal(int number)
{
	give_up("was killed by signal ", number, sigdescr_np(number) ?: "");
}

static _Noreturn void report_end(int status)
{
	if (WIFSIGNALED(status))
		report_signal(WTERMSIG(status));
	/* The victim or its launcher has already said what the platform lacks. */
	if (WEXITSTATUS(status) == EXIT_UNSUPPORTED)
		_exit(EXIT_UNSUPPORTED);
	give_up("ended with status ", WEXITSTATUS(status), "");
}

static void on_child_signal(int number)
{
	int saved = errno, status;

	(void)number;
	if (waitpid(child, &status, WNOHANG) == child)
		report_end(status);
	errno = saved;
}

static void on_watchdog(int number)
{
	(void)number;
	if (!child_answered && (child || child_inside))
		give_up("does not answer", -1, "it hangs, or one call takes too long");
	child_answered = 0;
}

static void handle(int number, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler,
				    .sa_flags = SA_RESTART | SA_NOCLDSTOP | SA_ONSTACK };

	sigaction(number, &action, NULL);
}

static void set_watchdog(unsigned int seconds)
{
	struct itimerval period = { .it_interval.tv_sec = seconds, .it_value.tv_sec = seconds };

	setitimer(ITIMER_REAL, &period, NULL);
}

static void on_crash(int number)
{
	if (child_inside)
		report_signal(number);
	handle(number, SIG_DFL);
	raise(number);
}

static void on_ending(int status, void *unused)
{
	(void)unused;
	/* With any other status it has given its own reason. */
	if (child_inside && !status)
		give_up("ended with status ", 0, "it has to return, not exit");
}

void child_watch_own_victim(unsigned int timeout)
{
	static const int crashes[] = { SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP };
	/* For a victim that has overrun its stack. */
	static char stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (size_t at = 0; at < sizeof(crashes) / sizeof(*crashes); at++)
		handle(crashes[at], on_crash);
	on_exit(on_ending, NULL);
	handle(SIGALRM, on_watchdog);
	set_watchdog(timeout);
}

static _Noreturn void become_victim(char **command, int cpu, int input, pid_t attacker)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != attacker)
		_exit(EXIT_FAILURE);
	pin_to(cpu);
	/* Standard output is for the trials alone, whatever a launcher prints. */
	if (dup2(input, STDIN_FILENO) >= 0 && fcntl(STDIN_FILENO, F_SETFD, 0) == 0 &&
	    dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execvp(command[0], command);
	warn("cannot run %s", command[0]);
	_exit(127);
}

void child_start(char **command, int cpu, int input, unsigned int timeout)
{
	pid_t attacker = getpid();
	sigset_t watched;

	/* An ignored SIGCHLD is inherited, and would discard the exit status. */
	handle(SIGCHLD, SIG_DFL);
	child = fork();
	if (child < 0)
		err(EXIT_FAILURE, "cannot start the victim");
	if (child == 0)
		become_victim(command, cpu, input, attacker);

	handle(SIGCHLD, on_child_signal);
	handle(SIGALRM, on_watchdog);
	sigemptyset(&watched);
	sigaddset(&watched, SIGCHLD);
	sigaddset(&watched, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &watched, NULL);
	set_watchdog(timeout);
	/* It may have ended before the handler was in place. */
	on_child_signal(SIGCHLD);
}

void child_expect_exit(void)
{
	handle(SIGCHLD, SIG_DFL);
}

void child_wait(void)
{
	int status;

	if (waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot wait for the victim");
	set_watchdog(0);
	if (status)
		report_end(status);
}
