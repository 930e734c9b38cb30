// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unicorn never sees the guest's memory. Its code comes from copies of the guest's pages, and all
 * its data from a device whose reads and writes go to the window.
 */
#include "x86_transient.h"

#include <glib.h>
#include <string.h>
#include <unicorn/unicorn.h>

#include "../model/window.h"
#include "guest.h"
#include "x86_step.h"

/* Unicorn's physical address space: the copies of code, then the device. */
#define CODE_PAGES 4096
#define CODE_BYTES ((size_t)CODE_PAGES * PAGE_BYTES)
#define DATA_PAGES 1024
#define DATA_BYTES ((size_t)DATA_PAGES * PAGE_BYTES)
/* More pages than the code of one window is likely to lie in. */
#define SPARE_CODE_PAGES 64
#define TRANSLATION_BYTES (32 << 20)
#define DECODED_STEPS 4096
#define LONGEST_INSTRUCTION 15
/* No instruction is here, because the address is not canonical. */
#define NOWHERE (1ull << 63)

struct decoded {
	uint8_t bytes[LONGEST_INSTRUCTION];
	struct step step;
};

struct engine {
	uc_engine *unicorn;
	uc_context *fresh;
	struct window window;
	uint64_t resume_at;
	/* A copy is never changed, so what Unicorn has translated from it stays right. */
	uint8_t *code;
	unsigned code_pages;
	GHashTable *copies; /* by guest frame */
	unsigned data_pages;
	uint64_t data_addresses[DATA_PAGES];
	struct decoded decoded[DECODED_STEPS];
};

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): Unicorn's API ORs its enums together

static struct engine *engines[MAX_CPUS];

static void must(uc_err error)
{
	if (error)
		guest_fail("Unicorn", uc_strerror(error));
}

static bool read_code(struct engine *engine, uint64_t address, uint8_t *bytes, size_t length)
{
	uint64_t physical;

	return window_fetch(&engine->window, address, &physical) &&
	       model_board(engine->window.model)->read(physical, bytes, length);
}

static bool map_code(struct engine *engine, uint64_t address, uc_tlb_entry *entry)
{
	uint8_t page[PAGE_BYTES];
	uint64_t frame;

	if (!window_fetch(&engine->window, address, &frame) ||
	    !read_code(engine, address, page, PAGE_BYTES))
		return false;

	uint8_t *copy = g_hash_table_lookup(engine->copies, GSIZE_TO_POINTER(frame));

	if (!copy || memcmp(copy, page, PAGE_BYTES) != 0) {
		if (engine->code_pages == CODE_PAGES)
			return false;
		copy = engine->code + (size_t)engine->code_pages++ * PAGE_BYTES;
		memcpy(copy, page, PAGE_BYTES);
		g_hash_table_insert(engine->copies, GSIZE_TO_POINTER(frame), copy);
	}
	*entry = (uc_tlb_entry){ .paddr = copy - engine->code, .perms = UC_PROT_EXEC };
	return true;
}

static bool on_page(uc_engine *unicorn, uint64_t address, uc_mem_type type, uc_tlb_entry *entry,
		    void *data)
{
	struct engine *engine = data;

	address &= -(uint64_t)PAGE_BYTES;
	if (type == UC_MEM_FETCH)
		return map_code(engine, address, entry);
	if (engine->data_pages == DATA_PAGES)
		return false;
	entry->paddr = CODE_BYTES + (uint64_t)engine->data_pages * PAGE_BYTES;
	entry->perms = UC_PROT_READ | UC_PROT_WRITE;
	engine->data_addresses[engine->data_pages++] = address;
	return true;
}

static uint64_t data_address(const struct engine *engine, uint64_t offset)
{
	return engine->data_addresses[offset / PAGE_BYTES] + offset % PAGE_BYTES;
}

static uint64_t on_read(uc_engine *unicorn, uint64_t offset, unsigned size, void *data)
{
	struct engine *engine = data;

	return window_load(&engine->window, data_address(engine, offset), size);
}

static void on_write(uc_engine *unicorn, uint64_t offset, unsigned size, uint64_t value, void *data)
{
	struct engine *engine = data;

	window_store(&engine->window, data_address(engine, offset), size, value);
}

static const struct step *decode(struct engine *engine, uint64_t address, size_t length)
{
	static const struct step unreadable = { .kind = STEP_OPAQUE };
	struct decoded *known = &engine->decoded[address % DECODED_STEPS];
	size_t first = MIN(length, PAGE_BYTES - address % PAGE_BYTES);
	uint8_t bytes[LONGEST_INSTRUCTION] = {};

	if (length > LONGEST_INSTRUCTION || !read_code(engine, address, bytes, first) ||
	    (first < length && !read_code(engine, address + first, bytes + first, length - first)))
		return &unreadable;
	if (known->step.length != length || memcmp(known->bytes, bytes, sizeof(bytes)) != 0) {
		memcpy(known->bytes, bytes, sizeof(bytes));
		known->step = x86_step(bytes, length, address);
	}
	return &known->step;
}

static void on_instruction(uc_engine *unicorn, uint64_t address, uint32_t length, void *data)
{
	struct engine *engine = data;
	struct window *window = &engine->window;
	const struct step *step = decode(engine, address, length);

	if (!window_step(window, step)) {
		uc_emu_stop(unicorn);
	} else if (step->kind == STEP_BRANCH && window_waits(window)) {
		bool taken = pipeline_predicts_taken(model_pipeline(window->model, window->cpu),
						     address);

		engine->resume_at = address + length + (taken ? step->displacement : 0);
		uc_emu_stop(unicorn);
	}
}

static struct engine *engine_new(void)
{
	struct engine *engine = g_new0(struct engine, 1);
	uc_engine *unicorn;
	uc_hook hook;

	engine->code = g_aligned_alloc(CODE_PAGES, PAGE_BYTES, PAGE_BYTES);
	engine->copies = g_hash_table_new(NULL, NULL);
	must(uc_open(UC_ARCH_X86, UC_MODE_64, &unicorn));
	/* The first of its models that knows every flush instruction. They do nothing in it. */
	must(uc_ctl_set_cpu_model(unicorn, UC_CPU_X86_SKYLAKE_SERVER));
	must(uc_ctl_set_tcg_buffer_size(unicorn, TRANSLATION_BYTES));
	must(uc_ctl_tlb_mode(unicorn, UC_TLB_VIRTUAL));
	must(uc_ctl_exits_enable(unicorn));
	must(uc_mem_map_ptr(unicorn, 0, CODE_BYTES, UC_PROT_ALL, engine->code));
	must(uc_mmio_map(unicorn, CODE_BYTES, DATA_BYTES, on_read, engine, on_write, engine));
	must(uc_hook_add(unicorn, &hook, UC_HOOK_TLB_FILL, on_page, engine, 1, 0));
	must(uc_hook_add(unicorn, &hook, UC_HOOK_CODE, on_instruction, engine, 1, 0));
	/* Unless flushed once, Unicorn 2.1.1 wipes a full buffer and goes on using its blocks. */
	must(uc_ctl_flush_tb(unicorn));
	must(uc_context_alloc(unicorn, &engine->fresh));
	must(uc_context_save(unicorn, engine->fresh));
	engine->unicorn = unicorn;
	return engine;
}

static void engine_free(struct engine *engine)
{
	uc_context_free(engine->fresh);
	uc_close(engine->unicorn);
	g_hash_table_destroy(engine->copies);
	g_aligned_free(engine->code);
	g_free(engine);
}

static void load_state(struct engine *engine, const struct x86_state *state)
{
	static const int general[X86_GENERAL_REGISTERS] = {
		UC_X86_REG_RAX, UC_X86_REG_RCX, UC_X86_REG_RDX, UC_X86_REG_RBX,
		UC_X86_REG_RSP, UC_X86_REG_RBP, UC_X86_REG_RSI, UC_X86_REG_RDI,
		UC_X86_REG_R8,	UC_X86_REG_R9,	UC_X86_REG_R10, UC_X86_REG_R11,
		UC_X86_REG_R12, UC_X86_REG_R13, UC_X86_REG_R14, UC_X86_REG_R15,
	};

	/* Nothing of the last window may be left, not even a pending exception. */
	must(uc_context_restore(engine->unicorn, engine->fresh));
	must(uc_ctl_flush_tlb(engine->unicorn));
	engine->data_pages = 0;
	for (unsigned i = 0; i < X86_GENERAL_REGISTERS; i++)
		must(uc_reg_write(engine->unicorn, general[i], &state->general[i]));
	must(uc_reg_write(engine->unicorn, UC_X86_REG_FS_BASE, &state->fs_base));
	must(uc_reg_write(engine->unicorn, UC_X86_REG_GS_BASE, &state->gs_base));
}

void x86_run_transient(struct model *model, unsigned cpu, const struct x86_state *state,
		       const struct wrong_path *path)
{
	if (engines[cpu] && engines[cpu]->code_pages > CODE_PAGES - SPARE_CODE_PAGES)
		g_clear_pointer(&engines[cpu], engine_free);
	if (!engines[cpu])
		engines[cpu] = engine_new();

	struct engine *engine = engines[cpu];

	window_open(&engine->window, model, cpu, state->cr3, path,
		    X86_ALL_MASK & ~X86_GENERAL_MASK);
	load_state(engine, state);
	for (uint64_t at = state->rip; at != NOWHERE; at = engine->resume_at) {
		engine->resume_at = NOWHERE;
		/* An error is an exception on the transient path, which merely ends it. */
		uc_emu_start(engine->unicorn, at, 0, 0, 0);
	}
}

// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)
