// SPDX-License-Identifier: MIT
/* Runs the scripts that start an attacker's guest and a victim's, with a mailbox between them. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "cpu.h"
#include "mailbox.h"
#include "status.h"

/* In a group of its own, so that a whole guest can be ended. */
static pid_t start(const char *script, int cpu, int input, int output)
{
	pid_t child = fork();

	if (child < 0)
		err(EXIT_FAILURE, "cannot start a guest");
	setpgid(child, child);
	if (child)
		return child;
	pin_to(cpu);
	if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
		execl("/bin/sh", "sh", "-c", script, NULL);
	err(127, "cannot run /bin/sh");
}

int main(int argc, char **argv)
{
	if (argc != 4 || (strcmp(argv[1], "apart") != 0 && strcmp(argv[1], "together") != 0))
		errx(EXIT_USAGE, "usage: apart|together ATTACKER_SCRIPT VICTIM_SCRIPT");

	bool apart = strcmp(argv[1], "apart") == 0;
	int cpu = last_allowed_cpu(), victim_cpu = apart ? neighbour_of(cpu) : cpu, file;
	struct mailbox *mailbox = mailbox_create(&file);

	mailbox->polled = true;
	mailbox->spins = apart ? PARALLEL_SPINS : 0;

	pid_t attacker = start(argv[2], cpu, file, STDOUT_FILENO);
	pid_t victim = start(argv[3], victim_cpu, file, STDERR_FILENO);

	for (int left = 2; left; left--) {
		int status;
		pid_t ended = wait(&status);

		if (ended == victim && !status && !mailbox->finished) {
			warnx("the victim ended with status 0: it has to return, not exit");
			status = W_EXITCODE(EXIT_FAILURE, 0);
		}
		if (!status)
			continue;
		kill(ended == victim ? -attacker : -victim, SIGKILL);
		return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return EXIT_SUCCESS;
}
