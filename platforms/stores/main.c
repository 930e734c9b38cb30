// SPDX-License-Identifier: MIT
/*
 * verifier WIDTH all|marked MARKS LIBRARIES PROGRAM [ARGS]...
 *
 * Counts, for each instruction, the stores that bring a 16-byte block back to a value that it has
 * had. With a WIDTH other than 0, it counts those with an aligned piece of that size that changes
 * nothing. MARKS is a file for code_read_marks(). If LIBRARIES is not empty, it is a folder with
 * those of a dynamic program, and PROGRAM is that program's loader.
 * `leakbench stores` puts names to what this prints.
 */
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calls.h"
#include "code.h"
#include "follow.h"
#include "mappings.h"
#include "process.h"
#include "stores.h"
#include "values.h"

/* Without the bits that pointer authentication sets. */
#define ARM_ADDRESS ((1ull << 48) - 1)
/* BL or BLR. */
#define ARM_CALLS(word) (((word) & 0xfc000000) == 0x94000000 || ((word) & 0xfffffc1f) == 0xd63f0000)

struct tally {
	uint64_t pc, chosen, stores, repeats;
	bool canary;	    /* every store was of the stack canary */
	bool linked;	    /* at every store, x30 held a return address */
	GHashTable *blocks; /* those that repeated */
	struct tally *next;
};

static struct process process;
static uc_engine *engine;
static unsigned int width;
static struct tally *tallies;
static uint64_t canary;

static bool is_silent(const struct store *store)
{
	for (unsigned int at = 0; at < BLOCK_BYTES; at += width)
		if (store_touches(store, at, width) &&
		    memcmp(&store->before[at], &store->after[at], width) == 0)
			return true;
	return false;
}

static bool is_canary(const struct store *store)
{
	uint64_t words[2];

	memcpy(words, store->after, sizeof(words));
	return (store->written == 0x00ff && words[0] == canary) ||
	       (store->written == 0xff00 && words[1] == canary);
}

/* A function that is short of registers keeps data in x30. */
static bool is_linked(void)
{
	uint64_t call = (process_return_address(engine) & ARM_ADDRESS) - 4;
	uint32_t word;

	if (!code_at(call))
		return false;
	memcpy(&word, process.memory + call, sizeof(word));
	return ARM_CALLS(word);
}

static struct tally *tally_at(uint64_t pc)
{
	const struct code *code = code_at(pc);
	struct tally **tally = &code->tallies[pc - code->start];

	if (!*tally) {
		*tally = g_new(struct tally, 1);
		**tally = (struct tally){ .pc = pc,
					  .chosen = follow_chosen(),
					  .canary = true,
					  .linked = process.arch == UC_ARCH_ARM64,
					  .blocks = g_hash_table_new(NULL, NULL),
					  .next = tallies };
		tallies = *tally;
	}
	return *tally;
}

static void on_store(const struct store *store)
{
	bool repeated = width ? is_silent(store) : values_repeat(store);
	struct tally *tally;

	if (!follow_counts())
		return;
	tally = tally_at(store->pc);
	tally->stores++;
	tally->canary = tally->canary && is_canary(store);
	tally->linked = tally->linked && is_linked();
	if (repeated) {
		tally->repeats++;
		g_hash_table_add(tally->blocks, GSIZE_TO_POINTER(store->block));
	}
}

static void print_tally(const struct tally *tally)
{
	GHashTableIter blocks;
	void *block;

	printf("tally");
	code_print_place(tally->pc);
	code_print_place(tally->chosen);
	printf(" %lu %lu %d %d", tally->stores, tally->repeats, tally->canary, tally->linked);
	g_hash_table_iter_init(&blocks, tally->blocks);
	while (g_hash_table_iter_next(&blocks, &block, NULL))
		printf(" %zx", GPOINTER_TO_SIZE(block));
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct watcher watcher = { .on_store = on_store, .on_instruction = follow_instruction };
	const char *libraries;
	int status;

	if (argc < 6)
		errx(EXIT_FAILURE, "run me through `leakbench stores`");
	width = strtoul(argv[1], NULL, 10);
	libraries = *argv[4] ? argv[4] : NULL;
	process = libraries ? process_load_loader(&argv[5]) : process_load(&argv[5]);
	if (process.code_end <= process.code_start)
		errx(EXIT_FAILURE, "the program has no code; link it first");
	/* glibc clears the first byte, so that a string cannot run over the canary. */
	memcpy(&canary, process.memory + process.random, sizeof(canary));
	canary &= ~0xffull;

	code_read_marks(argv[3]);
	code_add(argv[5], process.code_start, process.code_end - process.code_start, process.base);
	follow_open(&process, strcmp(argv[2], "all") == 0);
	mappings_open(&process, libraries);
	calls_intercept(&process);
	watcher.origin = (uintptr_t)process.memory;
	engine = stores_open(process.arch, &watcher);
	status = process_run(engine, &process);
	stores_flush();

	printf("%d\n", status);
	code_print_segments();
	follow_print();
	for (const struct tally *tally = tallies; tally; tally = tally->next)
		print_tally(tally);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
