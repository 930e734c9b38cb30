// SPDX-License-Identifier: MIT
/* Runs a command, passes on its exit status, and writes the seconds that it took to a file. */
#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

static void become(char **command)
{
	execvp(command[0], command);
	/* A launcher may be an applet, such as taskset, which has no file of its own. */
	if (errno == ENOENT && command[0][0] != '/')
		execv("/usr/bin/busybox", command);
	perror(command[0]);
	_exit(127);
}

int main(int argc, char **argv)
{
	double elapsed;
	FILE *file;
	pid_t child;
	int status;

	if (argc < 3) {
		fprintf(stderr, "usage: stopwatch FILE COMMAND [ARGUMENT...]\n");
		return 2;
	}
	elapsed = -nanoseconds();
	child = fork();
	if (!child)
		become(argv + 2);
	if (child < 0 || waitpid(child, &status, 0) < 0) {
		perror("stopwatch");
		return 1;
	}
	elapsed += nanoseconds();
	if (status)
		return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);

	file = fopen(argv[1], "w");
	if (!file) {
		perror(argv[1]);
		return 1;
	}
	fprintf(file, "%.9f\n", elapsed * 1e-9);
	return fclose(file) != 0;
}
