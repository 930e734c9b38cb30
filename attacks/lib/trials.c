// SPDX-License-Identifier: MIT
/*
 * The trial loop. Whatever it does differently for two secrets would be reported as the victim's
 * leak, so the secrets are drawn beforehand, and the loop only copies them: its branches and
 * addresses depend on the trial's number alone.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "arch.h"
#include "attack.h"
#include "calibrate.h"
#include "keys.h"
#include "options.h"
#include "output.h"
#include "scope.h"
#include "shuffle.h"

#define WARM_UP_TRIALS 64
/* Enough for a result of one bit to show that it varies. */
#define REPEATS 16
#define CHECKS 32

/* Populated now, so that no trial takes a page fault. */
static uint32_t *allocate(size_t count)
{
	void *memory = mmap(NULL, count * sizeof(uint32_t), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "cannot hold %zu values; ask for fewer trials", count);
	return memory;
}

/* Every block holds each class once, so drift cannot favour one of them. */
static uint32_t *draw_secrets(size_t trials, unsigned int classes, uint64_t seed)
{
	uint32_t *secrets = allocate(trials);

	for (size_t first = 0; first < trials; first += classes)
		shuffle(&secrets[first], classes, &seed);
	return secrets;
}

static void run_trials(const struct attack *attack, size_t trials, const uint32_t *secrets,
		       uint32_t *observations)
{
	/* The probe always writes here, or its own stores would wander through the cache sets. */
	uint32_t latest[attack->channels];

	for (size_t trial = 0; trial < trials; trial++) {
		unsigned int secret = secrets[trial];

		scope_draw_secret(secret);
		attack->reset();
		fence();
		scope_run_victim(secret);
		fence();
		attack->probe(latest);
		memcpy(&observations[trial * attack->channels], latest, sizeof(latest));
	}
}

/* no-leak means nothing unless the victim's result follows from the secret, and that alone. */
static const char *fault_of_victim(unsigned int classes)
{
	uint64_t first;
	bool used = false;

	scope_draw_secret(0);
	first = scope_run_victim(0);
	for (unsigned int turn = 1; turn <= CHECKS && !(used && turn > REPEATS); turn++) {
		unsigned int secret = 1 + turn % (classes - 1);

		scope_draw_secret(secret);
		used |= scope_run_victim(secret) != first;
		scope_draw_secret(0);
		if (scope_run_victim(0) != first)
			return "random";
	}
	return used ? NULL : "unused";
}

int attack_main(const struct attack *attack, int argc, char **argv)
{
	struct options options = parse_options(argc, argv);
	size_t trials = (options.trials + attack->classes - 1) / attack->classes * attack->classes;
	size_t keys = keys_wanted(attack, &options);
	uint32_t *secrets = draw_secrets(trials, attack->classes, options.seed);
	uint32_t *observations = allocate(trials * attack->channels);
	struct target target = scope_open(&options);
	const char *unit = attack->unit ? attack->unit : timer_open();
	struct key_guess *guesses = NULL;
	struct calibration calibration = { 0 };
	const char *fault;

	attack->prepare(&target);
	if (keys && attack->recovery->survey)
		survey_victim(attack->recovery, options.seed);
	if (!attack->unit)
		calibration = calibrate(attack, options.threshold);
	/* The first trials pay for cold code and TLBs. The real ones overwrite them. */
	run_trials(attack, trials < WARM_UP_TRIALS ? trials : WARM_UP_TRIALS, secrets,
		   observations);
	run_trials(attack, trials, secrets, observations);
	fault = fault_of_victim(attack->classes);
	if (keys)
		guesses = recover_keys(attack->recovery, keys, options.seed);
	scope_close();

	print_settings(attack, &options, target.cpu, unit);
	if (fault)
		printf("# victim_fault=%s\n", fault);
	if (!attack->unit)
		print_calibration(&calibration);
	if (keys)
		print_keys(attack->recovery, keys, guesses);
	print_trials(attack, trials, secrets, observations);
	free(guesses);
	return EXIT_SUCCESS;
}
