// SPDX-License-Identifier: MIT
/*
 * A victim as a process of its own. The attacker's memory file arrives as standard input, which
 * a launcher passes on even if it clears the environment and closes other descriptors.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "mailbox.h"
#include "plant.h"
#include "status.h"

static struct mailbox *open_mailbox(void)
{
	struct mailbox *mailbox = MAP_FAILED;
	struct stat file;

	if (fstat(STDIN_FILENO, &file) == 0 && file.st_size == sizeof(*mailbox))
		mailbox = mmap(NULL, sizeof(*mailbox), PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_POPULATE, STDIN_FILENO, 0);
	if (mailbox == MAP_FAILED || mailbox->magic != MAILBOX_MAGIC)
		errx(EXIT_USAGE, "a victim is started by its attacker: attacker ... -- victim");
	return mailbox;
}

int main(void)
{
	struct mailbox *mailbox = open_mailbox();

	/* The attacker asked for this too, but a launcher that forks loses it. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	mailbox->table = victim_setup(mailbox->shared);
	for (;;) {
		give_turn(mailbox, ATTACKER);
		await_turn(mailbox, VICTIM);
		if (mailbox->finished)
			return EXIT_SUCCESS;
		if (mailbox->planting)
			plant_key(mailbox->key);
		else
			mailbox->result = victim_run(mailbox->shared, mailbox->secret);
	}
}
