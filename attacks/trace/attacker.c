// SPDX-License-Identifier: MIT
/*
 * An observer that sees every address and every branch, as a model. It runs the victim's program
 * once for each secret, and compares each trace with the one before. It has no noise, so one
 * difference is a leak.
 *
 * It prints a hash of each trace at each grain, and of what each differing instruction did.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "compare.h"
#include "options.h"
#include "shuffle.h"
#include "status.h"
#include "victim.h"

#define BYTE_VALUES 256
/* Calls with one secret and fresh entropy. A coin shows in them, but for 1 time in 65,536. */
#define REPEATS 16
/* The heap settles in the first calls. */
#define SETTLED 3
/* Once a leak is certain, a long victim is not followed for more steps than these. */
#define STEPS_AFTER_LEAK 400000000
#define FEWEST_SECRETS 16

static struct options options;
static struct trace *traces[2];
static bool varies; /* between calls with one secret */

/* Each byte takes each value once in 256 secrets, so that no test of one byte is missed. */
static void draw_secret(uint8_t *bytes, size_t count, size_t number)
{
	static uint32_t values[MAX_SECRET_BYTES][BYTE_VALUES];

	for (size_t byte = 0; byte < count; byte++) {
		if (number % BYTE_VALUES == 0)
			shuffle(values[byte], BYTE_VALUES, &options.seed);
		bytes[byte] = values[byte][number % BYTE_VALUES];
	}
}

/* Records a call, and compares it with the last, unless it is the `first`. */
static bool take(const struct call *call, bool first, long secret, size_t secrets)
{
	struct trace *last = traces[0];

	traces[0] = traces[1];
	traces[1] = last;
	record(call, traces[0]);
	flow_learn(traces[0], secret, secrets);
	return !first && compare(last, traces[0], secret < 0);
}

static void repeat(const struct call *call, bool first)
{
	varies |= take(call, first, -1, 0) || (!first && traces[0]->result != traces[1]->result);
}

/* Randomness may come from the kernel, or from a generator whose state moves on at each call. */
static void look_for_randomness(struct call call)
{
	size_t repeats = traces[0]->count > MAX_STEPS / REPEATS ? 2 : REPEATS;

	for (size_t turn = 0; turn < repeats; turn++) {
		call.entropy++;
		repeat(&call, false);
	}
	for (size_t turn = 0; turn <= repeats / 2; turn++) {
		call.earlier = SETTLED + turn;
		repeat(&call, !turn);
	}
}

static void print_sites(void)
{
	static const char *const kinds[] = { "address", "branch" };
	static const char *const grains[] = { "none", "byte", "line", "page" };
	size_t number = 0;

	for (struct instruction *each = flow_newest(); each; each = each->earlier) {
		for (enum kind kind = 0; kind < KINDS; kind++) {
			const struct site *site = &each->sites[kind];

			if (!site->grain && !site->noisy)
				continue;
			printf("# site.%zu=%s %s %x", number++, kinds[kind],
			       site->noisy ? "noisy" : grains[site->grain], each->pc);
			for (size_t up = 0; up < MAX_CALLERS && each->callers[up]; up++)
				printf(" %x", each->callers[up]);
			printf("\n");
		}
	}
	printf("block,secret,byte,line,page");
	for (size_t site = 0; site < number; site++)
		printf(",site.%zu", site);
	printf("\n");
}

static void print_secret(size_t secret, const uint64_t *views)
{
	printf("0,%d", secret > 0);
	for (enum grain grain = BYTE; grain < GRAINS; grain++)
		printf(",%" PRIu64, views[grain] >> 1);
	for (struct instruction *each = flow_newest(); each; each = each->earlier)
		for (const struct site *site = each->sites; site < each->sites + KINDS; site++)
			if (site->grain || site->noisy)
				printf(",%u", site->hashes ? site->hashes[secret] : 0);
	printf("\n");
}

static void study(size_t secret_bytes)
{
	static uint8_t bytes[MAX_SECRET_BYTES];
	size_t secrets = 1 + (secret_bytes ? options.trials : 1), done, steps = 0;
	uint64_t(*views)[GRAINS] = calloc(secrets, sizeof(*views));
	struct call call = { .bytes = bytes, .entropy = next_random(&options.seed) };
	bool differ = false, used = false;

	if (!views)
		err(EXIT_FAILURE, "cannot hold the traces; ask for fewer trials");
	for (done = 0; done < secrets && (done < FEWEST_SECRETS || steps < STEPS_AFTER_LEAK);
	     done++) {
		call.class = done > 0;
		if (done)
			draw_secret(bytes, secret_bytes, done - 1);
		differ |= take(&call, !done, done, secrets);
		used |= done && traces[0]->result != traces[1]->result;
		steps += differ * traces[0]->count;
		for (enum grain grain = BYTE; grain < GRAINS; grain++)
			views[done][grain] = view(traces[0]->steps, traces[0]->count, grain);
	}
	printf("# steps=%zu\n# secret_bytes=%zu\n", traces[0]->count, secret_bytes);
	look_for_randomness(call);
	if (varies || !used)
		printf("# victim_fault=%s\n", varies ? "random" : "unused");
	print_sites();
	for (size_t secret = 0; secret < done; secret++)
		print_secret(secret, views[secret]);
	free(views);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the traces");
}

int main(int argc, char **argv)
{
	options = parse_options(argc, argv);
	if (!options.victim_command)
		errx(EXIT_USAGE, "needs the victim's program after --");
	traces[0] = record_allocate();
	traces[1] = record_allocate();
	record_open(options.victim_command, study);
}
