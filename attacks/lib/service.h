/* SPDX-License-Identifier: MIT */
/*
 * The table of a victim whose code and data are all private. It says only what anyone could read in
 * the victim's binary, and takes the requests that any client could make.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "aes.h"

/* A sliding window starts at a bit of 1, and takes this many squares and then one multiply. */
#define WINDOW_BITS 4

enum algorithm {
	SQUARE_MULTIPLY = 1,
	AES_BY_TABLES,
	SLIDING_WINDOW,
};

struct service {
	enum algorithm algorithm;
	/* Within its page, where the square routine starts, or each AES table. */
	uint32_t offsets[AES_TABLES];

	bool restart; /* begin the exponentiation again */
	uint8_t plaintext[AES_BLOCK_BYTES];
};
