// SPDX-License-Identifier: GPL-2.0-only
/* The hooks of an empty socket, and how a part's faults are reported. */
#include "sockets.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HANDLER_STACK_BYTES (1 << 16)

#define LACKS(socket, hook) socket_fail(SOCKET_##socket, "defines no part_" #hook "()")
#define DEFINE_HOOK(socket, result, name, parameters, otherwise) \
	__attribute__((weak)) result socket##_##name parameters  \
	{                                                        \
		otherwise;                                       \
	}
#define DEFINE_HOOKS(socket) HOOKS(DEFINE_HOOK, socket)
EACH_SOCKET(DEFINE_HOOKS)

#define SOCKET_NAME(socket) #socket,
const char *const socket_names[SOCKETS] = { EACH_SOCKET(SOCKET_NAME) };

_Thread_local volatile unsigned running_socket __attribute__((tls_model("initial-exec")));
static const char *labels[SOCKETS];

void socket_label(enum socket socket, const char *part)
{
	labels[socket] = part;
}

_Noreturn void socket_fail(enum socket socket, const char *format, ...)
{
	const char *label = labels[socket] ?: socket_names[socket];
	char problem[256];
	va_list values;

	va_start(values, format);
	vsnprintf(problem, sizeof(problem), format, values);
	va_end(values);
	dprintf(STDERR_FILENO, "\ntwin: the part %.*s %s\n", (int)strcspn(label, ":"), label,
		problem);
	_exit(1);
}

static void on_crash(int number)
{
	if (running_socket)
		socket_fail(running_socket - 1, "crashed: %s", strsignal(number));
	signal(number, SIG_DFL);
	raise(number);
}

void sockets_watch_thread(void)
{
	static const int crashes[] = { SIGSEGV, SIGFPE, SIGILL, SIGTRAP, SIGABRT };
	struct sigaction action = { .sa_handler = on_crash, .sa_flags = SA_ONSTACK };
	sigset_t signals;

	if (!(WATCHED))
		return;
	/* A stack of its own, since the crash may be an overflow. */
	sigaltstack(&(stack_t){ malloc(HANDLER_STACK_BYTES), 0, HANDLER_STACK_BYTES }, NULL);
	sigemptyset(&signals);
	for (size_t i = 0; i < sizeof(crashes) / sizeof(*crashes); i++) {
		sigaction(crashes[i], &action, NULL);
		sigaddset(&signals, crashes[i]);
	}
	/* QEMU blocks some of them in its CPUs' threads, where they would kill it silently. */
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}
