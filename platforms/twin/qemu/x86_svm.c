// SPDX-License-Identifier: GPL-2.0-only
/* QEMU tells a plugin nothing of this, so it reads the control block as the CPU does. */
#include "x86_svm.h"

#include <stdatomic.h>

#include "../model/paging.h"
#include "accesses.h"
#include "guest_state.h"
#include "x86_injection.h"

/* Offsets in the control block. */
#define VMCB_INTERCEPTS 0x0c
#define VMCB_MSR_MAP 0x48
#define VMCB_TSC_OFFSET 0x50
#define VMCB_ASID 0x58 /* with the request for a flush in its high half */
#define VMCB_NESTED 0x90
#define VMCB_NESTED_ROOT 0xb0
#define VMCB_CR3 0x550
#define VMCB_RAX 0x5f8

#define INTERCEPT_RDTSC (1ull << 14)
#define INTERCEPT_CPUID (1ull << 18)
#define INTERCEPT_MSR (1ull << 28)
#define INTERCEPT_WBINVD (1ull << 41)
/* The first part of the map has two bits for each of these: read, then write. */
#define LOW_MSRS 0x2000

static _Atomic uint64_t resume;

/* Each vCPU has a thread, and a translation does not say whose it is. */
static _Thread_local struct {
	bool inside;
	uint64_t block, intercepts, counter_offset, nested_root, cr3;
} machine;

static uint64_t field(unsigned offset)
{
	uint64_t value = 0;

	guest_read(machine.block + offset, &value, sizeof(value));
	return value;
}

void svm_note_run(uint64_t next)
{
	resume = next;
}

bool svm_resumes_at(uint64_t address)
{
	return address && address == resume;
}

static bool to_frame(const struct board *board, uint64_t root, uint64_t address, uint64_t *physical)
{
	struct mapping mapping = paging_walk(board, root, address);

	*physical = mapping.frame + address % PAGE_BYTES;
	return mapping.present;
}

static bool to_host(uint64_t address, uint64_t *physical)
{
	return to_frame(&(struct board){ .read = guest_read }, machine.nested_root, address,
			physical);
}

static bool read_nested(uint64_t address, void *bytes, size_t length)
{
	return to_host(address, &address) && guest_read(address, bytes, length);
}

static bool translate(uint64_t address, uint64_t *physical)
{
	return to_frame(&(struct board){ .read = read_nested }, machine.cr3, address, &address) &&
	       to_host(address, physical);
}

static void change_world(struct model *model, unsigned cpu, uint64_t cr3, bool flush)
{
	struct page_tables tables = arch_page_tables(cpu);

	tables.roots[0] = tables.roots[1] = cr3 & arch_root_bits;
	svm_switch(cr3);
	accesses_remap(cpu);
	model_set_domain(model, cpu, (tables.roots[0] ^ tables.nested) / PAGE_BYTES);
	if (model_config(model)->core.width)
		tlb_change_world(model_tlb(model, cpu), &tables, flush);
}

void svm_enter(struct model *model, unsigned cpu)
{
	if (machine.inside)
		return;
	machine.block = guest_register(cpu, X86_RAX);
	if (!(field(VMCB_NESTED) & 1))
		guest_fail("virtual machine", "shadow page tables are not modelled; enable npt");
	machine.inside = true;
	machine.intercepts = field(VMCB_INTERCEPTS);
	machine.counter_offset = field(VMCB_TSC_OFFSET);
	machine.nested_root = field(VMCB_NESTED_ROOT) & arch_root_bits;
	injection_before_run(machine.block);
	guest_translate_by(translate);
	change_world(model, cpu, field(VMCB_CR3), (uint8_t)(field(VMCB_ASID) >> 32));
}

void svm_leave(struct model *model, unsigned cpu)
{
	if (!machine.inside)
		return;
	machine.inside = false;
	injection_after_exit(machine.block);
	guest_translate_by(NULL);
	change_world(model, cpu, guest_register(cpu, X86_CR3), false);
	model_trap(model, cpu);
}

bool svm_inside(void)
{
	return machine.inside;
}

static bool intercepts_msr(uint32_t number, bool write)
{
	uint8_t bits = UINT8_MAX;

	/* The model has none of the higher ones. */
	if (number < LOW_MSRS)
		guest_read((field(VMCB_MSR_MAP) & arch_root_bits) + number / 4, &bits, 1);
	return machine.intercepts & INTERCEPT_MSR && bits >> (number % 4 * 2 + write) & 1;
}

bool svm_intercepts(unsigned cpu, enum x86_operation operation)
{
	if (!machine.inside)
		return false;
	switch (operation) {
	case X86_RDTSC:
		return machine.intercepts & INTERCEPT_RDTSC;
	case X86_CPUID:
		return machine.intercepts & INTERCEPT_CPUID;
	case X86_WBINVD:
		return machine.intercepts & INTERCEPT_WBINVD;
	case X86_RDMSR:
	case X86_WRMSR:
		return intercepts_msr(guest_register(cpu, X86_RCX), operation == X86_WRMSR);
	/* The channel to the controller is the host's. */
	case X86_HYPERCALL:
		return true;
	default:
		return false;
	}
}

uint64_t svm_counter_offset(void)
{
	return machine.inside ? machine.counter_offset : 0;
}

static bool has_just_left(unsigned cpu)
{
	return machine.inside && guest_register(cpu, X86_RIP) == resume;
}

uint64_t svm_rax(unsigned cpu)
{
	return has_just_left(cpu) ? field(VMCB_RAX) : guest_register(cpu, X86_RAX);
}

void svm_set_rax(unsigned cpu, uint64_t value)
{
	if (has_just_left(cpu))
		guest_write(machine.block + VMCB_RAX, &value, sizeof(value));
	else
		guest_set_register(cpu, X86_RAX, value);
}

uint64_t svm_switch(uint64_t cr3)
{
	machine.cr3 = cr3;
	return machine.inside ? machine.nested_root : 0;
}
