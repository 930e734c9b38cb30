// SPDX-License-Identifier: MIT
/*
 * verifier WIDTH FUNCTIONS PROGRAM [ARGS]...
 *
 * Counts, for each instruction, the stores that bring a 16-byte block back to a value that it has
 * had. With a WIDTH other than 0, it counts those with an aligned piece of that size that changes
 * nothing. FUNCTIONS is a list of addresses: if it is not empty, only their call trees count.
 * `leakbench stores` puts names to what this prints.
 */
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "stores.h"

struct value {
	uint64_t block;
	uint8_t bytes[BLOCK_BYTES];
};

struct tally {
	uint64_t stores, repeats;
	GHashTable *blocks; /* those that repeated */
};

static struct process process;
static unsigned int width;
static GHashTable *functions, *values, *tallies;
/* Where the outermost of `functions` that is running will return; 0 outside them. */
static uint64_t way_back, stack_at_entry;

static guint hash_value(const void *key)
{
	uint64_t words[3];

	memcpy(words, key, sizeof(words));
	return ((words[0] * 0x9e3779b97f4a7c15 + words[1]) * 0xbf58476d1ce4e5b9 + words[2]) *
		       0x94d049bb133111eb >>
	       32;
}

static gboolean same_value(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct value)) == 0;
}

/* Whether the block has had these bytes. From now on it has. */
static bool remember(uint64_t block, const uint8_t *bytes)
{
	struct value value = { .block = block };

	memcpy(value.bytes, bytes, BLOCK_BYTES);
	return g_hash_table_contains(values, &value) ||
	       !g_hash_table_add(values, g_memdup2(&value, sizeof(value)));
}

static bool repeats(const struct store *store)
{
	if (!width) {
		remember(store->block, store->before);
		return remember(store->block, store->after);
	}
	for (unsigned int at = 0; at < BLOCK_BYTES; at += width)
		if (store_touches(store, at, width) &&
		    memcmp(&store->before[at], &store->after[at], width) == 0)
			return true;
	return false;
}

static void on_store(const struct store *store)
{
	void *pc = GSIZE_TO_POINTER(store->pc - process.base);
	bool repeated = repeats(store);
	struct tally *tally;

	if (g_hash_table_size(functions) && !way_back)
		return;
	tally = g_hash_table_lookup(tallies, pc);
	if (!tally) {
		tally = g_new0(struct tally, 1);
		tally->blocks = g_hash_table_new(NULL, NULL);
		g_hash_table_insert(tallies, pc, tally);
	}
	tally->stores++;
	if (repeated) {
		tally->repeats++;
		g_hash_table_add(tally->blocks, GSIZE_TO_POINTER(store->block));
	}
}

static void follow_calls(uc_engine *engine, uint64_t pc)
{
	uint64_t stack;

	if (way_back ? pc != way_back
		     : !g_hash_table_contains(functions, GSIZE_TO_POINTER(pc - process.base)))
		return;
	stack = process_stack_pointer(engine);
	if (way_back) {
		/* Deeper in the stack, this is a recursive call's return. */
		if (stack >= stack_at_entry)
			way_back = 0;
		return;
	}
	stack_at_entry = stack;
	way_back = process_return_address(engine);
}

static void print_tally(void *pc, void *data, void *unused)
{
	const struct tally *tally = data;
	GHashTableIter blocks;
	void *block;

	(void)unused;
	printf("%zx %lu %lu", GPOINTER_TO_SIZE(pc), tally->stores, tally->repeats);
	g_hash_table_iter_init(&blocks, tally->blocks);
	while (g_hash_table_iter_next(&blocks, &block, NULL))
		printf(" %zx", GPOINTER_TO_SIZE(block));
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct watcher watcher = { .on_store = on_store };
	int status;

	if (argc < 4)
		errx(EXIT_FAILURE, "run me through `leakbench stores`");
	width = strtoul(argv[1], NULL, 10);
	functions = g_hash_table_new(NULL, NULL);
	values = g_hash_table_new(hash_value, same_value);
	tallies = g_hash_table_new(NULL, NULL);
	for (char *word = strtok(argv[2], ","); word; word = strtok(NULL, ",")) {
		g_hash_table_add(functions, GSIZE_TO_POINTER(strtoull(word, NULL, 16)));
		watcher.on_instruction = follow_calls;
	}
	process = process_load(&argv[3]);
	watcher.origin = (uintptr_t)process.memory;
	status = process_run(stores_open(process.arch, &watcher), &process);
	stores_flush();
	printf("%d\n", status);
	g_hash_table_foreach(tallies, print_tally, NULL);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
