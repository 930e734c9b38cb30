// SPDX-License-Identifier: MIT
#include "follow.h"

#include <elf.h>
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "code.h"
#include "status.h"

/* MRS from MIDR_EL1 or an ID_* register. */
#define ARM_READS_ID(word) (((word) & 0xfffff000) == 0xd5380000)

/* A call that has not returned, or zeros. */
struct call {
	uint64_t start, way_back, stack;
};

static const struct process *process;
static bool everything;
/* The outermost of each kind. */
static struct call counted, resolver, chosen;
static GHashTable *askers, *choices, *counted_choices;

void follow_open(const struct process *given, bool all)
{
	process = given;
	everything = all;
	askers = g_hash_table_new(NULL, NULL);
	choices = g_hash_table_new(NULL, NULL);
	counted_choices = g_hash_table_new(NULL, NULL);
}

bool follow_counts(void)
{
	return everything || counted.start;
}

uint64_t follow_chosen(void)
{
	return chosen.start;
}

void follow_thread_pointer_set(void)
{
	static bool started;

	if (!started)
		g_hash_table_remove_all(askers);
	started = true;
}

static void enter(struct call *call, uc_engine *engine, uint64_t pc)
{
	if (!call->start)
		*call = (struct call){ pc, process_return_address(engine),
				       process_stack_pointer(engine) };
}

static bool returns(const struct call *call, uc_engine *engine, uint64_t pc)
{
	/* Deeper in the stack, this is a recursive call's return. */
	return pc == call->way_back && process_stack_pointer(engine) >= call->stack;
}

/* On arm64, also the first argument. */
static uint64_t result(uc_engine *engine)
{
	uint64_t value = 0;

	uc_reg_read(engine, process->arch == UC_ARCH_X86 ? UC_X86_REG_RAX : UC_ARM64_REG_X0,
		    &value);
	return value;
}

static void note_choice(uint64_t function)
{
	const struct code *from = code_at(resolver.start), *to = code_at(function);

	if (!to)
		return;
	/* An IFUNC's symbol is its resolver's, but its name stands for what that chooses. */
	to->marks[function - to->start] |=
		CHOSEN | (from->marks[resolver.start - from->start] & ENTRY);
	g_hash_table_insert(choices, GSIZE_TO_POINTER(resolver.start), GSIZE_TO_POINTER(function));
}

static bool is_hwcap(uint64_t type)
{
	return type == AT_HWCAP || type == AT_HWCAP2;
}

static void on_mark(uc_engine *engine, uint64_t pc, uint8_t mark)
{
	if (mark & RESOLVER)
		enter(&resolver, engine, pc);
	else if (mark & ENTRY)
		enter(&counted, engine, pc);
	if (mark & CHOSEN)
		enter(&chosen, engine, pc);
	if (mark & CHOSEN && follow_counts())
		g_hash_table_add(counted_choices, GSIZE_TO_POINTER(pc));
	/* Another choice might never have called the counted function. */
	if (chosen.start && follow_counts())
		g_hash_table_add(counted_choices, GSIZE_TO_POINTER(chosen.start));
	if (mark & FEATURES || (mark & GETAUXVAL && is_hwcap(result(engine))))
		g_hash_table_add(askers, GSIZE_TO_POINTER(process_return_address(engine) - 1));
}

static void decode(const struct code *code, uint64_t pc)
{
	const uint8_t *bytes = (const uint8_t *)process->memory + pc;
	bool x86 = process->arch == UC_ARCH_X86;
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	if (x86 ? bytes[0] == 0x0f && bytes[1] == 0xa2 /* CPUID */ : ARM_READS_ID(word))
		g_hash_table_add(askers, GSIZE_TO_POINTER(pc));
	/* Unicorn takes some of these for their SSE forms, and computes something else. */
	if (x86 && (bytes[0] == 0xc4 || bytes[0] == 0xc5 || bytes[0] == 0x62))
		errx(EXIT_UNSUPPORTED,
		     "Unicorn lacks the instruction at %#lx of %s; build it without AVX and BMI",
		     pc - code->base, basename(code->path));
}

void follow_instruction(uc_engine *engine, uint64_t pc)
{
	struct code *code = code_at(pc);

	if (!code)
		errx(EXIT_FAILURE, "the program crashed at %#lx, where no file has code", pc);
	if (returns(&resolver, engine, pc)) {
		note_choice(result(engine));
		resolver = (struct call){ 0 };
	}
	if (returns(&counted, engine, pc))
		counted = (struct call){ 0 };
	if (returns(&chosen, engine, pc))
		chosen = (struct call){ 0 };
	if (code->marks[pc - code->start])
		on_mark(engine, pc, code->marks[pc - code->start]);
	code->counted |= follow_counts();
	decode(code, pc);
}

void follow_print(void)
{
	GHashTableIter each;
	void *place, *function;

	for (g_hash_table_iter_init(&each, askers); g_hash_table_iter_next(&each, &place, NULL);) {
		printf("asked");
		code_print_place(GPOINTER_TO_SIZE(place));
		putchar('\n');
	}
	g_hash_table_iter_init(&each, choices);
	while (g_hash_table_iter_next(&each, &place, &function)) {
		printf("choice");
		code_print_place(GPOINTER_TO_SIZE(place));
		code_print_place(GPOINTER_TO_SIZE(function));
		printf(" %d\n", g_hash_table_contains(counted_choices, function));
	}
}
