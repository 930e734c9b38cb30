// SPDX-License-Identifier: MIT
/* Times one operation REPEATS times over, in machine mode and so with no TLB in the way. */
#include "supervisor.h"

#define REPEATS 64
#define LINES 512
#define TIMES_64(code) ".rept 64\n" code "\n.endr"

/* In the order of rtl_error.py. */
enum {
	COUNTER,
	REGISTER,
	HIT,
	MISS_ON_CLEAN,
	MISS_ON_DIRTY,
	FLUSH_EMPTY,
	FLUSH_CLEAN,
	FLUSH_DIRTY
};

struct line {
	_Alignas(64) volatile struct line *next;
};

static volatile struct line chain[REPEATS], filler[LINES];

static void flush(void)
{
	asm volatile(".4byte 0x0000000b" : : : "memory");
}

/* Replacement is random, so it takes many passes until every way holds a line of these. */
static void fill(bool dirty)
{
	for (int pass = 0; pass < 48; pass++)
		for (int line = 0; line < LINES; line++)
			if (dirty)
				filler[line].next = 0;
			else
				(void)filler[line].next;
}

static uint64_t time_once(uint64_t probe)
{
	volatile struct line *line = chain;
	uint64_t start;

	for (int link = 0; link < REPEATS; link++)
		chain[link].next = &chain[probe == HIT ? 0 : (link + 1) % REPEATS];
	if (probe > HIT)
		flush();
	if (probe > HIT && probe != FLUSH_EMPTY)
		fill(probe == MISS_ON_DIRTY || probe == FLUSH_DIRTY);

	start = read_csr(mcycle);
	if (probe == COUNTER)
		asm volatile(TIMES_64("rdcycle t0") : : : "t0");
	else if (probe == REGISTER)
		asm volatile(TIMES_64("csrw 0x8c0, zero"));
	else if (probe < FLUSH_EMPTY)
		asm volatile(TIMES_64("ld %0, 0(%0)") : "+r"(line) : : "memory");
	else
		flush();
	return read_csr(mcycle) - start;
}

long on_write(const uint8_t *request, uint64_t bytes, void (*mark)(bool critical))
{
	uint64_t cycles = 0;

	/* The first round fills the instruction cache. */
	for (volatile int round = 0; round < 2; round++)
		cycles = time_once(*(const uint64_t *)request);
	return (long)cycles;
}
