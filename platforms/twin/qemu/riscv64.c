// SPDX-License-Identifier: GPL-2.0-only
/*
 * Carries out the RV64 instructions that touch the model. QEMU knows nothing of the parts,
 * so theirs are done here and skipped. One that is not skipped traps as illegal.
 */
#include <string.h>

#include "../agent/hypercall.h"
#include "guest.h"

#define WORD_BYTES 4
#define OPCODE_BITS 0x7f
#define OPCODE_CUSTOM_0 0x0b
#define OPCODE_SYSTEM 0x73
#define ECALL 0x00000073
#define MRET 0x30200073
#define SFENCE_VMA 0x12000073
#define SFENCE_VMA_MASK 0xfe007fff

#define CSR_SATP 0x180
#define CSR_CUSTOM 0x800 /* and the next 255, which any mode may write */
#define CSR_CYCLE 0xc00
#define CSR_TIME 0xc01

#define SBI_TIME 0x54494d45
#define SBI_LEGACY_SET_TIMER 0
/* QEMU's timer runs at 10 MHz, and under -icount its nanosecond is a cycle. */
#define EMULATED_TICK 100

enum {
	ZERO,
	A0 = 10,
	A1,
	A2,
	A6 = 16,
	A7,
	PC = 32,
	PRIVILEGE,
	SATP
};
enum {
	USER,
	SUPERVISOR
};
enum {
	CSR_NONE,
	CSR_WRITE,
	CSR_SET,
	CSR_CLEAR
};

const struct speculator *const arch_speculator = NULL;
const char arch_name[] = "riscv64";
const char *const arch_registers[] = { "zero", "ra", "sp", "gp", "tp", "t0", "t1",   "t2",   "fp",
				       "s1",   "a0", "a1", "a2", "a3", "a4", "a5",   "a6",   "a7",
				       "s2",   "s3", "s4", "s5", "s6", "s7", "s8",   "s9",   "s10",
				       "s11",  "t3", "t4", "t5", "t6", "pc", "priv", "satp", NULL };
const unsigned arch_root_register = SATP;
const uint64_t arch_root_bits = 0xfffffffffff;

/* The fields of an I-type instruction, and where it is. */
struct site {
	uint64_t address;
	uint32_t word, immediate, source, destination;
	uint32_t csr_operation, source_is_number;
};

_Static_assert(sizeof(struct site) <= sizeof((struct hook){}.detail), "a site fits in a hook");

static struct site pending[MAX_CPUS]; /* the read of a counter to amend */
static int64_t lead[MAX_CPUS]; /* of the guest's time over QEMU's, in cycles, when last read */

static struct site decode(uint32_t word, uint64_t address)
{
	return (struct site){
		.address = address,
		.word = word,
		.immediate = word >> 20,
		.source = word >> 15 & 31,
		.destination = word >> 7 & 31,
		.csr_operation = (word & OPCODE_BITS) == OPCODE_SYSTEM ? word >> 12 & 3 : CSR_NONE,
		.source_is_number = word >> 14 & 1,
	};
}

static struct site site_of(const struct hook *hook)
{
	struct site site;

	memcpy(&site, hook->detail, sizeof(site));
	return site;
}

static _Noreturn void skip(unsigned cpu, const struct site *site)
{
	/* QEMU's PC is somewhere in this block, whose instructions all start in one page. */
	uint64_t page = guest_register(cpu, PC) & -(uint64_t)PAGE_BYTES;

	guest_jump(page + site->address % PAGE_BYTES + WORD_BYTES);
}

static void run_custom(struct model *model, unsigned cpu, const struct hook *hook)
{
	struct site site = site_of(hook);

	if (model_part_instruction(model, cpu, site.word, guest_register(cpu, PRIVILEGE) != USER))
		skip(cpu, &site);
}

static void access_custom(struct model *model, unsigned cpu, const struct hook *hook)
{
	struct site site = site_of(hook);
	uint64_t old, bits = site.source_is_number ? site.source : guest_register(cpu, site.source);

	if (!model_part_read(model, cpu, site.immediate, &old))
		return;
	if (site.csr_operation == CSR_WRITE)
		model_part_write(model, cpu, site.immediate, bits);
	else if (site.source)
		model_part_write(model, cpu, site.immediate,
				 site.csr_operation == CSR_SET ? old | bits : old & ~bits);
	if (site.destination != ZERO)
		guest_set_register(cpu, site.destination, old);
	model_stall(model, cpu, model_config(model)->cost.register_access);
	skip(cpu, &site);
}

static void amend_counter(struct model *model, unsigned cpu)
{
	const struct config *config = model_config(model);
	const struct site *site = &pending[cpu];
	uint64_t value = guest_register(cpu, site->destination);
	bool user = !is_kernel(site->address);

	if (site->immediate == CSR_CYCLE) {
		value = guest_counter(cpu, value, user);
	} else {
		uint64_t cycles = guest_counter(cpu, value * EMULATED_TICK, user);

		lead[cpu] = (int64_t)(cycles - value * EMULATED_TICK);
		value = (unsigned __int128)cycles * config->cpu.counter_mhz / config->cpu.mhz;
	}
	guest_set_register(cpu, site->destination, value);
}

static void read_counter(struct model *model, unsigned cpu, const struct hook *hook)
{
	pending[cpu] = site_of(hook);
	guest_amend(cpu, pending[cpu].address, amend_counter);
}

/* The guest's time is ahead of QEMU's by the stalls. Rounds up, so that no timer fires early. */
static uint64_t emulated_deadline(const struct model *model, unsigned cpu, uint64_t ticks)
{
	const struct config *config = model_config(model);
	__int128 cycles = ((__int128)ticks * config->cpu.mhz + config->cpu.counter_mhz - 1) /
			  config->cpu.counter_mhz;

	/* With several vCPUs, QEMU keeps the host's time. */
	cycles -= config->cpus > 1 ? lead[cpu] : (int64_t)model_stalls(model, cpu);
	if (cycles < 0)
		return 0;
	return ((cycles > INT64_MAX ? INT64_MAX : cycles) + EMULATED_TICK - 1) / EMULATED_TICK;
}

/* The firmware's answer overwrites the deadline, so nothing has to put it back. */
static void call_firmware(struct model *model, unsigned cpu, const struct hook *hook)
{
	if (guest_register(cpu, PRIVILEGE) != SUPERVISOR)
		return;

	uint64_t extension = guest_register(cpu, A7);

	if (extension == SBI_LEGACY_SET_TIMER ||
	    (extension == SBI_TIME && !guest_register(cpu, A6)))
		guest_set_register(cpu, A0, emulated_deadline(model, cpu, guest_register(cpu, A0)));
}

static void call_plugin(struct model *model, unsigned cpu, const struct hook *hook)
{
	guest_hypercall(guest_register(cpu, A0), guest_register(cpu, A1), guest_register(cpu, A2));
}

static struct treatment treat_csr(const struct site *site)
{
	switch (site->immediate) {
	case CSR_SATP:
		return (struct treatment){ .remaps = true, .switches = true };
	case CSR_CUSTOM ... CSR_CUSTOM + 0xff:
		return (struct treatment){ .hook.before = access_custom, .jumps = true };
	case CSR_CYCLE:
	case CSR_TIME:
		if (site->destination == ZERO)
			return (struct treatment){};
		return (struct treatment){ .hook.before = read_counter, .may_amend = true };
	default:
		return (struct treatment){};
	}
}

static struct treatment treat(uint32_t word, const struct site *site)
{
	if (word == HYPERCALL_RISCV_WORD)
		return (struct treatment){ .hook.before = call_plugin };
	if (word == ECALL)
		return (struct treatment){ .hook.before = call_firmware, .writes_registers = true };
	if (word == MRET || (word & SFENCE_VMA_MASK) == SFENCE_VMA)
		return (struct treatment){ .remaps = true, .switches = true };
	if ((word & OPCODE_BITS) == OPCODE_CUSTOM_0)
		return (struct treatment){ .hook.before = run_custom, .jumps = true };
	return site->csr_operation == CSR_NONE ? (struct treatment){} : treat_csr(site);
}

struct treatment arch_treat(const struct instruction *instruction)
{
	uint32_t word;

	if (instruction->length != WORD_BYTES)
		return (struct treatment){};
	memcpy(&word, instruction->bytes, sizeof(word));

	struct site site = decode(word, instruction->address);
	struct treatment treatment = treat(word, &site);

	memcpy(treatment.hook.detail, &site, sizeof(site));
	return treatment;
}

struct step arch_describe(const struct instruction *instruction)
{
	guest_fail("an out-of-order core is not modelled on", arch_name);
}

struct page_tables arch_page_tables(unsigned cpu)
{
	guest_fail("a TLB is not modelled on", arch_name);
}
