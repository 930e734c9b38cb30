// SPDX-License-Identifier: MIT
/*
 * Unicorn announces a store before it happens, and in pieces of at most 8 bytes. So the pieces are
 * gathered, and reported when the next instruction starts.
 */
#include "stores.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

/* XSAVE writes the most, at 832 bytes. */
#define MAX_BLOCKS 64
/* The default, 1 GiB, is more than a small machine has. */
#define TRANSLATION_BYTES (16 << 20)

static struct watcher watcher;
static struct store pending[MAX_BLOCKS];
static unsigned int count;
static uint64_t running;

void stores_check(uc_err status, const char *what)
{
	if (status != UC_ERR_OK)
		errx(EXIT_FAILURE, "cannot %s: %s", what, uc_strerror(status));
}

static void copy_block(uint8_t *to, uint64_t block)
{
	memcpy(to, (const void *)(watcher.origin + block), BLOCK_BYTES);
}

void stores_flush(void)
{
	for (unsigned int i = 0; i < count; i++) {
		copy_block(pending[i].after, pending[i].block);
		watcher.on_store(&pending[i]);
	}
	count = 0;
}

static struct store *pending_at(uint64_t block)
{
	for (unsigned int i = 0; i < count; i++)
		if (pending[i].block == block)
			return &pending[i];
	if (count == MAX_BLOCKS)
		errx(EXIT_FAILURE, "one instruction wrote more than %d blocks", MAX_BLOCKS);
	pending[count] = (struct store){ .pc = running, .block = block };
	copy_block(pending[count].before, block);
	return &pending[count++];
}

static void on_write(uc_engine *engine, uc_mem_type type, uint64_t address, int size, int64_t value,
		     void *unused)
{
	(void)engine, (void)type, (void)value, (void)unused;
	for (uint64_t end = address + size, next; address < end; address = next) {
		uint64_t block = address - address % BLOCK_BYTES;

		next = end < block + BLOCK_BYTES ? end : block + BLOCK_BYTES;
		pending_at(block)->written |= ((1u << (next - address)) - 1) << (address - block);
	}
}

static void on_code(uc_engine *engine, uint64_t pc, uint32_t size, void *unused)
{
	(void)size, (void)unused;
	if (count)
		stores_flush();
	running = pc;
	if (watcher.on_instruction)
		watcher.on_instruction(engine, pc);
}

uc_engine *stores_engine(uc_arch arch)
{
	bool arm = arch == UC_ARCH_ARM64, x86 = arch == UC_ARCH_X86;
	uc_engine *engine;

	stores_check(uc_open(arch, arm ? UC_MODE_ARM : UC_MODE_64, &engine), "start Unicorn");
	if (arm || x86)
		stores_check(
			uc_ctl_set_cpu_model(engine, arm ? UC_CPU_ARM64_MAX : UC_CPU_X86_WESTMERE),
			"choose a CPU");
	stores_check(uc_ctl_set_tcg_buffer_size(engine, TRANSLATION_BYTES), "size Unicorn's code");
	/* Unless flushed once, Unicorn 2.1.1 wipes a full buffer and goes on using its blocks. */
	stores_check(uc_ctl_flush_tb(engine), "flush Unicorn's code");
	return engine;
}

uc_engine *stores_open(uc_arch arch, const struct watcher *given)
{
	uc_engine *engine = stores_engine(arch);
	uc_hook hook;

	watcher = *given;
	stores_check(uc_hook_add(engine, &hook, UC_HOOK_CODE, on_code, NULL, 1, 0), "watch code");
	stores_check(uc_hook_add(engine, &hook, UC_HOOK_MEM_WRITE, on_write, NULL, 1, 0),
		     "watch stores");
	return engine;
}
