/* SPDX-License-Identifier: MIT */
/* Every store of code that Unicorn runs, spills and pushes included, by 16-byte block. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <unicorn/unicorn.h>

#define BLOCK_BYTES 16

/* All that one instruction did to one block. */
struct store {
	uint64_t pc, block;
	uint16_t written; /* a bit for each byte */
	uint8_t before[BLOCK_BYTES], after[BLOCK_BYTES];
};

struct watcher {
	uintptr_t origin; /* where the emulated address 0 is in this process */
	void (*on_store)(const struct store *store);
	void (*on_instruction)(uc_engine *engine, uint64_t pc); /* optional */
};

/* An engine with no memory and no hooks. */
uc_engine *stores_engine(uc_arch arch);

/* The same, watched. There is one for each process. */
uc_engine *stores_open(uc_arch arch, const struct watcher *watcher);

/* Reports the last instruction's stores, once the engine has stopped. */
void stores_flush(void);

/* Exits with a message unless `status` is UC_ERR_OK. */
void stores_check(uc_err status, const char *what);

/* Whether the store wrote any of the `width` bytes at `offset`. */
static inline bool store_touches(const struct store *store, unsigned int offset, unsigned int width)
{
	return store->written >> offset & ((1u << width) - 1);
}
