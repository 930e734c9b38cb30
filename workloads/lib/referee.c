// SPDX-License-Identifier: MIT
/*
 * Runs two scripts so that only one is ever awake, and gives their programs turns in random order.
 * Then it prints the output of each, under a line that names the side.
 */
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "turns.h"

#define SIDES 2
/* Each start has other addresses, and so other luck with the caches. */
#define STARTS 8
#define STARTS_NANOSECONDS 20e9
#define SOCKET 19 /* above those that a shell script can name */
#define QUOTED(number) #number
#define TEXT(number) QUOTED(number)

struct side {
	const char *name, *script;
	FILE *out, *errors;
	pid_t pid;
	int socket;
	bool waiting;
};

static struct side sides[SIDES] = { { .name = "baseline" }, { .name = "defended" } };

static void copy(FILE *from, FILE *to)
{
	char buffer[4096];
	size_t bytes;

	if (fseek(from, 0, SEEK_SET))
		err(EXIT_FAILURE, "reading a side's output");
	while ((bytes = fread(buffer, 1, sizeof(buffer), from)))
		fwrite(buffer, 1, bytes, to);
	fclose(from);
}

static void end_all(void)
{
	for (int i = 0; i < SIDES; i++)
		if (sides[i].pid)
			kill(-sides[i].pid, SIGKILL);
}

/* Until it asks for a turn, or ends. If it fails, so do we. */
static void wait_for(struct side *side)
{
	char message;
	int status;

	side->waiting = read(side->socket, &message, 1) == 1;
	if (side->waiting)
		return;
	if (waitpid(side->pid, &status, 0) < 0)
		err(EXIT_FAILURE, "waitpid");
	side->pid = 0;
	close(side->socket);
	if (status) {
		copy(side->out, stdout);
		fprintf(stderr, "on the %s side\n", side->name);
		copy(side->errors, stderr);
		exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	}
}

static void start(struct side *side)
{
	int ends[2];

	side->out = tmpfile();
	side->errors = tmpfile();
	if (!side->out || !side->errors || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		err(EXIT_FAILURE, "starting the %s side", side->name);
	side->pid = fork();
	if (side->pid < 0) {
		side->pid = 0;
		err(EXIT_FAILURE, "fork");
	}
	if (!side->pid) {
		setpgid(0, 0);
		dup2(fileno(side->out), STDOUT_FILENO);
		dup2(fileno(side->errors), STDERR_FILENO);
		dup2(ends[1], SOCKET);
		execl("/usr/bin/busybox", "sh", "-c", side->script, NULL);
		_exit(127);
	}
	close(ends[1]);
	side->socket = ends[0];
	wait_for(side);
}

/* With `timed` false, the programs leave their loops and go on to whatever comes next. */
static void give_turns(char timed)
{
	int first = random() % SIDES;

	for (int i = 0; i < SIDES; i++) {
		struct side *side = &sides[(first + i) % SIDES];

		if (!side->waiting)
			errx(EXIT_FAILURE, "the %s side ended while the other took turns",
			     side->name);
		send(side->socket, &timed, 1, MSG_NOSIGNAL);
		wait_for(side);
	}
}

/* Returns whether they took turns. */
static bool play(void)
{
	int first = random() % SIDES;
	bool took_turns = false;

	for (int i = 0; i < SIDES; i++)
		start(&sides[(first + i) % SIDES]);
	while (sides[0].waiting || sides[1].waiting) {
		double began = nanoseconds();

		for (int taken = 0; turns_go_on(taken, began); taken++)
			give_turns(true);
		give_turns(false);
		took_turns = true;
	}
	for (int i = 0; i < SIDES; i++) {
		printf("leakbench-side %s\n", sides[i].name);
		copy(sides[i].out, stdout);
		putchar('\n');
		copy(sides[i].errors, stdout);
	}
	fflush(stdout);
	return took_turns;
}

/* Two CPUs are never slowed alike. */
static void keep_to_one_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		err(EXIT_FAILURE, "sched_setaffinity");
}

int main(int argc, char **argv)
{
	double began = nanoseconds();

	if (argc != 3 + SIDES)
		errx(2, "takes SEED CPUS BASELINE DEFENDED");
	srandom(strtoul(argv[1], NULL, 10));
	if (strcmp(argv[2], "1") == 0)
		keep_to_one_cpu();
	for (int i = 0; i < SIDES; i++)
		sides[i].script = argv[3 + i];
	setenv(TURNS_SOCKET, TEXT(SOCKET), true);
	atexit(end_all);
	for (int starts = 1; play() && starts < STARTS; starts++)
		if (nanoseconds() - began > STARTS_NANOSECONDS)
			break;
	return EXIT_SUCCESS;
}
