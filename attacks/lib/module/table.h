/* SPDX-License-Identifier: GPL-2.0-only */
/* A victim's table in the kernel, and a request to use it. The rtl's supervisor has these too. */
#pragma once

#define ROUNDS 8
#define LINE_BYTES 64
#define LINES 64
#define WAY_BYTES (LINES * LINE_BYTES)
/* The same L1 sets as table-lookup: 13 and 42. */
#define FIRST_LINE 13
#define CLASS_DISTANCE 29

struct request {
	u8 secret;
	u8 marked; /* as a critical section of FASe */
};

static _Alignas(WAY_BYTES) u8 table[ROUNDS][LINES][LINE_BYTES];

/* The module's own. The secret may only ever pick a line of the table. */
static void run(unsigned int secret);

static inline void serve(const struct request *request, void (*mark)(bool critical))
{
	if (request->marked)
		mark(true);
	run(request->secret);
	if (request->marked)
		mark(false);
}
