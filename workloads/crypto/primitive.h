/* SPDX-License-Identifier: MIT */
/* What each program supplies: one primitive of a library, and its standard's examples. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Room for a key and what goes with it, such as a nonce or the public key. */
#define KEY_BYTES 64
#define MAX_INPUT_BYTES (4 << 20)
/* Base64 makes 4 characters of 3 bytes, and ends them with a zero. */
#define MAX_OUTPUT_BYTES ((MAX_INPUT_BYTES + 2) / 3 * 4 + 1)

/* All in hexadecimal. */
struct vector {
	const char *key, *input, *output;
};

/* Ends with an empty one. */
extern const struct vector vectors[];

/* The characters of a valid input, or NULL for any bytes, and what its length is a multiple of. */
extern const char *const input_alphabet;
extern const size_t input_unit;

/* Derives in place what is computed once for a key. */
void primitive_expand(uint8_t *key);

/* Returns the length of the output. */
size_t primitive_run(uint8_t *output, const uint8_t *key, const uint8_t *input, size_t bytes);
