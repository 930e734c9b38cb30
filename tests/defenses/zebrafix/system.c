// SPDX-License-Identifier: MIT
/* The C library's input, output and mutexes, on protected memory. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <zebrafix.h>

#define APART static __attribute__((noinline))

static struct {
	long before;
	pthread_mutex_t recursive;
	long after;
} guarded = { 1, PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, 2 };
static long results[32], count;

struct request {
	uintptr_t address;
	size_t bytes;
};

APART void say(long result)
{
	results[count++] = result;
}

/* Whether bytes 3 to 31 are random, and the others are as they were. */
APART long is_filled(unsigned char *bytes)
{
	int zeros = 0;
	long kept = bytes[2] == 0 && bytes[32] == 0;

	for (int i = 3; i < 32; i++)
		zeros += !bytes[i];
	memset(bytes, 0, 40);
	return kept && zeros < 8;
}

APART long submit(volatile struct request *request)
{
	return syscall(SYS_getrandom, request->address, request->bytes, 0);
}

APART void draw(void)
{
	unsigned char seed[40] = { 0 };
	struct request request = { (uintptr_t)seed + 3, 29 };

	say(getrandom(seed + 3, 29, 0) + 100 * is_filled(seed));
	say(getentropy(seed + 3, 29) + 100 * is_filled(seed));
	say(submit(&request) + 100 * is_filled(seed));
	arc4random_buf(seed + 3, 29);
	say(is_filled(seed));
}

APART void transfer(int from, int to, FILE *file, int digit)
{
	char sent[12] = "hello world", got[20];

	sent[0] += digit;
	memset(got, '.', sizeof(got));
	say(write(to, sent, 11));
	say(read(from, got + 1, 19));
	say(got[0] + got[1] * got[11] + 1000 * got[12]);
	say(read(-1, got, 5) + 10 * (errno == EBADF) + got[1]);
	say(fwrite(sent + 1, 2, 5, file));
	say(fseek(file, 0, SEEK_SET));
	say(fread(got, 5, 4, file));
	say(got[0] + got[9] * got[12]);
}

APART void lock(int digit)
{
	struct {
		char key[8];
		pthread_mutex_t zeroed;
	} context;

	memset(&context, 0, sizeof(context));
	context.key[digit] = 5;
	say(pthread_mutex_lock(&context.zeroed));
	say(pthread_mutex_trylock(&context.zeroed));
	say(pthread_mutex_unlock(&context.zeroed) + context.key[1]);
	guarded.after += digit;
	say(pthread_mutex_lock(&guarded.recursive) + pthread_mutex_trylock(&guarded.recursive));
	say(guarded.before + 10 * guarded.after);
}

ZEBRAFIX void run(int from, int to, FILE *file, int digit)
{
	draw();
	transfer(from, to, file, digit);
	lock(digit);
}

int main(int argc, char **argv)
{
	int ends[2];
	FILE *file = tmpfile();

	(void)argv;
	if (!file || pipe(ends))
		abort();
	run(ends[0], ends[1], file, argc);
	fclose(file);
	for (int i = 0; i < count; i++)
		printf("%ld\n", results[i]);
	return 0;
}
