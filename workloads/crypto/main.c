// SPDX-License-Identifier: MIT
/* Checks one primitive against its standard, then times it, sizes it or digests its outputs. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "buffers.h"
#include "count.h"
#include "footprint.h"
#include "turns.h"

#define USAGE "takes time BYTES, footprint BYTES, digest SEED INPUTS or check KEY INPUT OUTPUT"
#define NAME program_invocation_short_name
#define SEED 1
/* Odd, so that successive inputs meet every length below the limit. */
#define LENGTH_STEP 37
#define LENGTH_LIMIT 512

static void check(const struct vector *vector)
{
	load_vector(vector);
	run_primitive();
	if (!output_equals(vector->output))
		errx(EXIT_FAILURE, "wrong output for the input '%s'", vector->input);
}

static void print_time(size_t bytes)
{
	uint64_t expected;

	load_random(SEED, bytes);
	run_primitive();
	expected = add_output(EMPTY_DIGEST);
	load_random(SEED, bytes);
	time_in_turns(NAME, run_primitive);
	if (add_output(EMPTY_DIGEST) != expected)
		errx(EXIT_FAILURE, "the timed calls gave another output than the first");
}

static void print_footprint(size_t bytes)
{
	load_random(SEED, bytes);
	run_primitive();
	printf("metric %s-memory %zu KiB\n", NAME, peak_resident_kib());
	printf("metric %s-code %zu bytes\n", NAME, code_bytes());
}

static void print_digest(uint64_t seed, unsigned long inputs)
{
	uint64_t digest = EMPTY_DIGEST;

	for (unsigned long i = 0; i < inputs; i++) {
		load_random(seed << 32 | i, i * LENGTH_STEP % LENGTH_LIMIT);
		run_primitive();
		digest = add_output(digest);
	}
	printf("%016" PRIx64 "\n", digest);
}

static size_t length(const char *text)
{
	size_t bytes = count(text, "BYTES");

	if (bytes > MAX_INPUT_BYTES)
		errx(EXIT_USAGE, "BYTES is at most %d", MAX_INPUT_BYTES);
	return bytes;
}

static const char *hex(const char *text, size_t most)
{
	size_t digits = strspn(text, "0123456789abcdef");

	if (text[digits] || digits % 2 || digits / 2 > most)
		errx(EXIT_USAGE, "'%s' is not up to %zu bytes in lower-case hexadecimal", text,
		     most);
	return text;
}

int main(int argc, char **argv)
{
	for (const struct vector *vector = vectors; vector->key; vector++)
		check(vector);

	if (argc == 3 && strcmp(argv[1], "time") == 0)
		print_time(length(argv[2]));
	else if (argc == 3 && strcmp(argv[1], "footprint") == 0)
		print_footprint(length(argv[2]));
	else if (argc == 4 && strcmp(argv[1], "digest") == 0)
		print_digest(count(argv[2], "SEED"), count(argv[3], "INPUTS"));
	else if (argc == 5 && strcmp(argv[1], "check") == 0)
		check(&(struct vector){ hex(argv[2], KEY_BYTES), hex(argv[3], MAX_INPUT_BYTES),
					hex(argv[4], MAX_OUTPUT_BYTES) });
	else
		errx(EXIT_USAGE, USAGE);
	return EXIT_SUCCESS;
}
