/* SPDX-License-Identifier: MIT */
/*
 * The primitive's key, input and output. Only marked sections touch them and their addresses
 * never leave buffers.c, so a compiler defense has to protect all three.
 */
#pragma once

#include <stdbool.h>

#include "primitive.h"

/* Each of these sets key and input, and discards the output. */
void load_vector(const struct vector *vector);
void load_random(uint64_t seed, size_t bytes);

void run_primitive(void);

bool output_equals(const char *hex);

/* 64-bit FNV-1a. */
#define EMPTY_DIGEST 0xcbf29ce484222325
uint64_t add_output(uint64_t digest);
