// SPDX-License-Identifier: GPL-2.0-only
/* Runs new code in each of many transient windows, and counts those that get to its end. */
#include "../probe.h"

#define TRAINING 4
#define PATHS 12000
#define JUMPS 32
#define PATH_BYTES 128

static __attribute__((noinline)) void guarded(const long *bound, char *line, const char *code)
{
	asm volatile("lfence; cmpq $0, (%0); je 1f; call *%2; 1:"
		     :
		     : "D"(bound), "S"(line), "d"(code)
		     : "rax", "cc", "memory");
}

/* Each jump ends a block, and so needs a translation of its own. */
static void write_path(char *code)
{
	static const char jump_to_next[] = { 0xeb, 0 }, load_and_return[] = { 0x8a, 0x06, 0xc3 };

	for (int jump = 0; jump < JUMPS; jump++)
		code = mempcpy(code, jump_to_next, sizeof(jump_to_next));
	memcpy(code, load_and_return, sizeof(load_and_return));
}

int main(void)
{
	size_t bytes = (size_t)PATHS * PATH_BYTES;
	char *target = new_pages(3), *decoy = target + PAGE, *code = new_pages(bytes / PAGE);
	long *bound = (long *)(decoy + PAGE), reached = 0;

	for (size_t at = 0; at < bytes; at += PATH_BYTES)
		write_path(code + at);
	need(!mprotect(code, bytes, PROT_READ | PROT_EXEC), "mprotect");
	flush(target);

	long miss = time_load(target);

	for (size_t at = 0; at < bytes; at += PATH_BYTES) {
		*bound = 1;
		for (int call = 0; call < TRAINING; call++)
			guarded(bound, decoy, code);
		*bound = 0;
		flush(target);
		flush((char *)bound);
		guarded(bound, target, code + at);
		reached += time_load(target) < miss / 2;
	}
	printf("paths %d\nreached %ld\n", PATHS, reached);
	return 0;
}
