// SPDX-License-Identifier: MIT
/* Calls through pointers and tables, and with more arguments than there are registers. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zebrafix.h>

#define APART static __attribute__((noinline))

struct counter {
	const struct counter_class *class;
	unsigned char state[13];
};

struct counter_class {
	void (*add)(struct counter *counter, const unsigned char *bytes, size_t count);
	long (*get)(const struct counter *counter);
};

APART void add_up(struct counter *counter, const unsigned char *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		counter->state[i % 13] += bytes[i];
}

APART void add_xor(struct counter *counter, const unsigned char *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		counter->state[i % 13] ^= bytes[i];
}

APART long get(const struct counter *counter)
{
	return counter->state[0] + 256 * counter->state[12];
}

APART int twice(int x)
{
	return 2 * x;
}

APART long first(const char *text)
{
	return (unsigned char)*text;
}

APART int seven(void)
{
	return 7;
}

/* Its frame is large enough for a loop of stack probes. */
APART long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
		long k, signed char l, const char *m, double n, short o)
{
	volatile char large[40000];

	large[a] = 3;
	return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j +
	       1000 * k + 11 * l + m[a] + (long)n + o + large[a];
}

static const struct counter_class classes[] = { { add_up, get }, { add_xor, get } };
static int (*const unprototyped[])() = { twice, seven };
static void *(*volatile fill)(void *, int, size_t) = memset;
static void (*volatile release)(void *) = free;

ZEBRAFIX long run(long n, long *results)
{
	unsigned char bytes[40];
	char text[9] = "abcdefgh", *heap = malloc(20);
	void (*volatile other)(void) = (void (*)(void))first;

	fill(bytes, n + 4, sizeof(bytes));
	for (int i = 0; i < 2; i++) {
		struct counter counter = { &classes[(n + i) % 2], { 1 } };

		counter.class->add(&counter, bytes, sizeof(bytes) - n);
		*results++ = counter.class->get(&counter);
		/* NOLINTNEXTLINE(clang-diagnostic-deprecated-non-prototype) */
		*results++ = unprototyped[(n + i) % 2](21);
	}
	text[0] += (char)n;
	*results++ = ((unsigned char (*)(uintptr_t, int))other)((uintptr_t)text, 5);
	fill(heap, n, 20);
	*results++ = (unsigned char)heap[19];
	release(heap);
	return many(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9, n + 10, -n,
		    text, n + 0.5, -300 * n);
}

int main(int argc, char **argv)
{
	long results[6];

	(void)argv;
	for (int round = 0; round < 2; round++)
		printf("%ld\n", run(argc, results));
	for (int i = 0; i < 6; i++)
		printf("%ld\n", results[i]);
	return 0;
}
