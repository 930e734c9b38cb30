// SPDX-License-Identifier: MIT
#include "buffers.h"

#include <protect.h>
#include <string.h>

/* Out of line in every build, so that each pays for the same calls. */
#define SECTION __attribute__((noinline))
#define FNV_PRIME 0x100000001b3

static uint8_t key[KEY_BYTES], input[MAX_INPUT_BYTES], output[MAX_OUTPUT_BYTES];
static size_t input_bytes, output_bytes;

static uint8_t hex_byte(const char *hex, size_t index)
{
	uint8_t byte = 0;

	for (size_t i = 2 * index; i < 2 * index + 2; i++)
		byte = byte << 4 | (hex[i] <= '9' ? hex[i] - '0' : hex[i] - 'a' + 10);
	return byte;
}

/* The top byte of Knuth's MMIX generator. */
static uint8_t random_byte(uint64_t *state)
{
	*state = *state * 6364136223846793005u + 1442695040888963407u;
	return *state >> 56;
}

static void start_afresh(void)
{
	primitive_expand(key);
	memset(output, 0, output_bytes);
	output_bytes = 0;
}

SECTION void load_vector(const struct vector *vector)
{
	size_t given = strlen(vector->key) / 2;

	protect_enter();
	for (size_t i = 0; i < KEY_BYTES; i++)
		key[i] = i < given ? hex_byte(vector->key, i) : 0;
	input_bytes = strlen(vector->input) / 2;
	for (size_t i = 0; i < input_bytes; i++)
		input[i] = hex_byte(vector->input, i);
	start_afresh();
	protect_leave();
}

SECTION void load_random(uint64_t seed, size_t bytes)
{
	size_t letters = input_alphabet ? strlen(input_alphabet) : 0;

	protect_enter();
	for (size_t i = 0; i < KEY_BYTES; i++)
		key[i] = random_byte(&seed);
	input_bytes = bytes - bytes % input_unit;
	for (size_t i = 0; i < input_bytes; i++) {
		uint8_t byte = random_byte(&seed);

		input[i] = letters ? input_alphabet[byte % letters] : byte;
	}
	start_afresh();
	protect_leave();
}

SECTION void run_primitive(void)
{
	protect_enter();
	output_bytes = primitive_run(output, key, input, input_bytes);
	protect_leave();
}

SECTION bool output_equals(const char *hex)
{
	bool equal;

	protect_enter();
	equal = strlen(hex) == 2 * output_bytes;
	for (size_t i = 0; equal && i < output_bytes; i++)
		equal = output[i] == hex_byte(hex, i);
	protect_leave();
	return equal;
}

SECTION uint64_t add_output(uint64_t digest)
{
	protect_enter();
	for (size_t i = 0; i < output_bytes; i++)
		digest = (digest ^ output[i]) * FNV_PRIME;
	protect_leave();
	return digest;
}
