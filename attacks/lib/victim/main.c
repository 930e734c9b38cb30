// SPDX-License-Identifier: MIT
/*
 * A victim as a process of its own. The attacker's memory file arrives as standard input, which
 * a launcher passes on even if it clears the environment and closes other descriptors.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "mailbox.h"
#include "plant.h"
#include "status.h"

int main(void)
{
	struct mailbox *mailbox = mailbox_from_input();

	if (!mailbox)
		errx(EXIT_USAGE, "a victim is started by its attacker: attacker ... -- victim");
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
