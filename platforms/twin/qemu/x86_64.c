// SPDX-License-Identifier: GPL-2.0-only
/* Carries out the x86-64 instructions that touch the model. */
#include <string.h>

#include "../model/cpuid.h"
#include "../model/msr.h"
#include "guest.h"
#include "x86_decode.h"
#include "x86_step.h"
#include "x86_svm.h"

#define MSR_TSC 0x10
#define CPUID_CLOCKS 0x15
#define TABLE_LEVELS 4

const char arch_name[] = "x86_64";
const char *const arch_registers[] = { "rax",	  "rcx", "rdx", "rbx", "rsp", "rbp",
				       "rsi",	  "rdi", "r8",	"r9",  "r10", "r11",
				       "r12",	  "r13", "r14", "r15", "rip", "fs_base",
				       "gs_base", "cs",	 "cr3", NULL };
const unsigned arch_root_register = X86_CR3;
const uint64_t arch_root_bits = 0xffffffffff000;

struct site {
	struct x86_operand operand;
	uint64_t address;
	uint32_t block_offset; /* of the block in its page */
	uint32_t end_offset;   /* of the next instruction, from the start of that page */
	uint64_t operation;
};

_Static_assert(sizeof(struct site) == sizeof((struct hook){}.detail), "a site fills a hook");

/* The inputs of an instruction that overwrites them, kept for its amendment. */
static struct {
	uint32_t eax, ecx;
} inputs[MAX_CPUS];

/* Outside 64-bit mode (firmware, the start of a CPU) encodings and QEMU's registers differ. */
static bool in_long_mode(unsigned cpu, const struct site *site)
{
	return site->address >> 32 || guest_register(cpu, X86_CS) == LINUX_USER_CS;
}

static uint64_t read_pair(unsigned cpu)
{
	return guest_register(cpu, X86_RDX) << 32 | (uint32_t)svm_rax(cpu);
}

static void write_pair(unsigned cpu, uint64_t value)
{
	svm_set_rax(cpu, (uint32_t)value);
	guest_set_register(cpu, X86_RDX, value >> 32);
}

static void amend_counter(unsigned cpu, bool user)
{
	uint64_t offset = svm_counter_offset();

	write_pair(cpu, guest_counter(cpu, read_pair(cpu) - offset, user) + offset);
}

static void amend_user_counter(struct model *model, unsigned cpu)
{
	amend_counter(cpu, true);
}

static void amend_kernel_counter(struct model *model, unsigned cpu)
{
	amend_counter(cpu, false);
}

static void amend_msr(struct model *model, unsigned cpu)
{
	uint32_t number = guest_register(cpu, X86_RCX);
	uint64_t value;

	if (number == MSR_TSC)
		amend_kernel_counter(model, cpu);
	else if (msr_read(model, cpu, number, &value))
		write_pair(cpu, value);
}

/*
 * Linux takes its clocks' rates from CPUID only on an Intel CPU, and cannot measure them here. KVM
 * needs an AMD one. Linux asks for the vendor again once it has the rates, so it gets both.
 */
static void amend_vendor(uint32_t leaf, struct cpuid *answer)
{
	static const struct cpuid intel = { .ebx = 0x756e6547,
					    .edx = 0x49656e69,
					    .ecx = 0x6c65746e };
	static bool has_rates;

	has_rates |= leaf == CPUID_CLOCKS;
	if (!leaf && !has_rates)
		*answer = (struct cpuid){ answer->eax, intel.ebx, intel.ecx, intel.edx };
}

static void amend_cpuid(struct model *model, unsigned cpu)
{
	struct cpuid answer = { guest_register(cpu, X86_RAX), guest_register(cpu, X86_RBX),
				guest_register(cpu, X86_RCX), guest_register(cpu, X86_RDX) };

	amend_vendor(inputs[cpu].eax, &answer);
	cpuid_amend(model_config(model), inputs[cpu].eax, inputs[cpu].ecx, &answer);
	guest_set_register(cpu, X86_RAX, answer.eax);
	guest_set_register(cpu, X86_RBX, answer.ebx);
	guest_set_register(cpu, X86_RCX, answer.ecx);
	guest_set_register(cpu, X86_RDX, answer.edx);
}

/* Inside a block, QEMU's RIP is somewhere between the block's start and this instruction. */
static uint64_t next_instruction(unsigned cpu, const struct site *site)
{
	uint64_t page = (guest_register(cpu, X86_RIP) - site->block_offset) & -(uint64_t)PAGE_BYTES;

	return page + site->end_offset;
}

static uint64_t effective_address(unsigned cpu, const struct site *site)
{
	const struct x86_operand *operand = &site->operand;
	uint64_t address = (int64_t)operand->displacement;

	if (operand->base == X86_RIP)
		address += next_instruction(cpu, site);
	else if (operand->base != X86_NO_REGISTER)
		address += guest_register(cpu, operand->base);
	if (operand->index != X86_NO_REGISTER)
		address += guest_register(cpu, operand->index) << operand->scale;
	if (operand->narrow)
		address = (uint32_t)address;
	if (operand->segment != X86_NO_REGISTER)
		address += guest_register(cpu, operand->segment);
	return address;
}

static void touch_line(struct model *model, unsigned cpu, const struct site *site)
{
	uint64_t address = effective_address(cpu, site), physical;

	if (!guest_translate(site->address, address, &physical))
		return;
	if (site->operation == X86_CLFLUSH)
		model_flush_line(model, cpu, physical, true);
	else if (site->operation == X86_CLWB)
		model_flush_line(model, cpu, physical, model_config(model)->flush.clwb_evicts);
	else
		model_prefetch(model, cpu, physical,
			       site->operation == X86_PREFETCH_L2 ? LEVEL_L2 : LEVEL_L1,
			       site->operation == X86_PREFETCH_WRITE);
}

static void before(struct model *model, unsigned cpu, const struct hook *hook)
{
	struct site site;

	memcpy(&site, hook->detail, sizeof(site));
	if (!in_long_mode(cpu, &site) || svm_intercepts(cpu, site.operation))
		return;
	switch (site.operation) {
	case X86_RDTSC:
		guest_amend(cpu, site.address,
			    is_kernel(site.address) ? amend_kernel_counter : amend_user_counter);
		break;
	case X86_CPUID:
		inputs[cpu].eax = guest_register(cpu, X86_RAX);
		inputs[cpu].ecx = guest_register(cpu, X86_RCX);
		guest_amend(cpu, site.address, amend_cpuid);
		break;
	case X86_RDMSR:
		guest_amend(cpu, site.address, amend_msr);
		break;
	/* In user mode the next two are about to fault. */
	case X86_WRMSR:
		if (is_kernel(site.address))
			msr_write(model, cpu, guest_register(cpu, X86_RCX), read_pair(cpu));
		break;
	case X86_WBINVD:
		if (is_kernel(site.address))
			model_flush_all(model, cpu);
		break;
	case X86_INVLPG:
		if (is_kernel(site.address) && model_config(model)->core.width)
			tlb_flush_page(model_tlb(model, cpu), effective_address(cpu, &site));
		break;
	case X86_REMAP:
		if (is_kernel(site.address) && model_config(model)->core.width)
			tlb_flush(model_tlb(model, cpu), true);
		break;
	case X86_VMRUN:
		if (is_kernel(site.address))
			svm_enter(model, cpu);
		break;
	case X86_AFTER_VMRUN:
		svm_leave(model, cpu);
		break;
	case X86_HYPERCALL:
		guest_hypercall(guest_register(cpu, X86_RDI), guest_register(cpu, X86_RSI),
				guest_register(cpu, X86_RDX));
		break;
	default:
		touch_line(model, cpu, &site);
	}
}

struct treatment arch_treat(const struct instruction *instruction)
{
	struct treatment treatment = {};
	struct site site = {
		.address = instruction->address,
		.block_offset = instruction->block_address % PAGE_BYTES,
	};

	site.end_offset = site.block_offset + instruction->address + instruction->length -
			  instruction->block_address;
	site.operation = x86_decode(instruction->bytes, instruction->length, &site.operand);
	if (site.operation == X86_VMRUN && is_kernel(site.address) && !svm_inside())
		svm_note_run(site.address + instruction->length);
	if (svm_resumes_at(site.address))
		site.operation = X86_AFTER_VMRUN;
	switch (site.operation) {
	case X86_OTHER:
		return treatment;
	case X86_WRITE_CR3:
		return (struct treatment){ .remaps = true, .switches = true };
	case X86_INVLPG:
	case X86_REMAP:
		treatment.remaps = treatment.only_measuring = true;
		break;
	case X86_PAUSE:
		return (struct treatment){ .spins = true };
	case X86_UNCACHED_STORE:
		return (struct treatment){ .uncached_store = true };
	case X86_RDTSC:
	case X86_CPUID:
	case X86_RDMSR:
		treatment.may_amend = true;
		break;
	case X86_WRMSR:
	case X86_HYPERCALL:
	case X86_VMRUN:
	case X86_AFTER_VMRUN:
		break;
	default:
		treatment.only_measuring = true;
	}
	treatment.hook.before = before;
	memcpy(treatment.hook.detail, &site, sizeof(site));
	return treatment;
}

struct step arch_describe(const struct instruction *instruction)
{
	return x86_step(instruction->bytes, instruction->length, instruction->address);
}

struct page_tables arch_page_tables(unsigned cpu)
{
	uint64_t root = guest_register(cpu, X86_CR3) & arch_root_bits;

	return (struct page_tables){ .roots = { root, root },
				     .levels = TABLE_LEVELS,
				     .nested = svm_switch(root) };
}
