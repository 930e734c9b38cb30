// SPDX-License-Identifier: GPL-2.0-only
/* Asking QEMU for a frame or a size costs more than a modelled hit, so its answers are kept. */
#include "accesses.h"

#include <stdatomic.h>

#include "translation.h"

#define TRANSLATIONS 4096
#define KINDS (1 << 20)
#define NOT_MEMORY UINT64_MAX

struct translation {
	_Atomic uint64_t tag; /* the virtual page, with its era in the low bits; 0 for none */
	uint64_t distance;    /* from there to the frame */
};

/* A new era makes every translation stale without touching one. */
static struct vcpu {
	_Alignas(64) _Atomic uint64_t era;
	struct translation translations[TRANSLATIONS];
} vcpus[MAX_CPUS];

/* By QEMU's word for a kind of access: at how many offsets it fits a line; 0 until it is seen. */
static uint8_t fitting[KINDS];
static struct model *model;

void accesses_start(struct model *started)
{
	model = started;
	for (unsigned cpu = 0; cpu < model_config(model)->cpus; cpu++)
		vcpus[cpu].era = 1;
}

void accesses_remap(unsigned cpu)
{
	struct vcpu *vcpu = &vcpus[cpu];
	uint64_t era = atomic_load(&vcpu->era), next;

	do
		next = era % (PAGE_BYTES - 1) + 1;
	while (!atomic_compare_exchange_weak(&vcpu->era, &era, next));
	/* The distances stay, because that vCPU may be about to read one. */
	for (unsigned i = 0; next == 1 && i < TRANSLATIONS; i++)
		atomic_store_explicit(&vcpu->translations[i].tag, 0, memory_order_relaxed);
}

void guest_remap_everywhere(void)
{
	for (unsigned cpu = 0; cpu < model_config(model)->cpus; cpu++)
		accesses_remap(cpu);
}

static inline struct translation *entry_of(unsigned cpu, uint64_t address)
{
	return &vcpus[cpu].translations[address / PAGE_BYTES % TRANSLATIONS];
}

static inline uint64_t tag_of(unsigned cpu, uint64_t address)
{
	return (address & -(uint64_t)PAGE_BYTES) |
	       atomic_load_explicit(&vcpus[cpu].era, memory_order_relaxed);
}

static inline bool is_known(unsigned cpu, uint64_t address)
{
	return atomic_load_explicit(&entry_of(cpu, address)->tag, memory_order_relaxed) ==
	       tag_of(cpu, address);
}

/* Nearly every access is within one line of a page that is known. */
static inline bool is_simple(unsigned cpu, qemu_plugin_meminfo_t kind, uint64_t address)
{
	return kind < KINDS && address % LINE_BYTES < fitting[kind] && is_known(cpu, address);
}

/* NOT_MEMORY for a device. */
static uint64_t physical(unsigned cpu, qemu_plugin_meminfo_t kind, uint64_t address)
{
	struct translation *entry = entry_of(cpu, address);

	if (!is_known(cpu, address)) {
		uint64_t tag = tag_of(cpu, address);
		const struct qemu_plugin_hwaddr *found = qemu_plugin_get_hwaddr(kind, address);

		if (!found || qemu_plugin_hwaddr_is_io(found))
			return NOT_MEMORY;
		entry->distance = (qemu_plugin_hwaddr_phys_addr(found) & -(uint64_t)PAGE_BYTES) -
				  (address & -(uint64_t)PAGE_BYTES);
		atomic_store_explicit(&entry->tag, tag, memory_order_relaxed);
	}
	return address + entry->distance;
}

/* The physical addresses in the lines that an access touches, or NOT_MEMORY. */
struct lines {
	uint64_t first, second;
};

static struct lines lines_of(unsigned cpu, qemu_plugin_meminfo_t kind, uint64_t address)
{
	unsigned bytes = 1u << qemu_plugin_mem_size_shift(kind);
	unsigned room = LINE_BYTES - address % LINE_BYTES;
	struct lines lines = { physical(cpu, kind, address), NOT_MEMORY };

	if (kind < KINDS)
		fitting[kind] = LINE_BYTES + 1 - bytes;
	if (room < bytes)
		lines.second = physical(cpu, kind, address + room);
	return lines;
}

static __attribute__((noinline)) void load_any(unsigned cpu, qemu_plugin_meminfo_t kind,
					       uint64_t address, void *pc)
{
	struct lines lines = lines_of(cpu, kind, address);

	if (lines.first != NOT_MEMORY)
		model_load(model, cpu, (uintptr_t)pc, lines.first);
	if (lines.second != NOT_MEMORY)
		model_load_rest(model, cpu, lines.second);
}

static __attribute__((noinline)) void store_any(unsigned cpu, qemu_plugin_meminfo_t kind,
						uint64_t address, void *uncached)
{
	void (*store)(struct model *, unsigned, uint64_t) =
		uncached ? model_store_uncached : model_store;
	struct lines lines = lines_of(cpu, kind, address);

	if (lines.first != NOT_MEMORY)
		store(model, cpu, lines.first);
	if (lines.second != NOT_MEMORY)
		store(model, cpu, lines.second);
}

static __attribute__((flatten)) void on_load(unsigned cpu, qemu_plugin_meminfo_t kind,
					     uint64_t address, void *pc)
{
	if (is_simple(cpu, kind, address))
		model_load(model, cpu, (uintptr_t)pc, address + entry_of(cpu, address)->distance);
	else
		load_any(cpu, kind, address, pc);
}

static __attribute__((flatten)) void on_store(unsigned cpu, qemu_plugin_meminfo_t kind,
					      uint64_t address, void *unused)
{
	if (is_simple(cpu, kind, address))
		model_store(model, cpu, address + entry_of(cpu, address)->distance);
	else
		store_any(cpu, kind, address, NULL);
}

static __attribute__((noinline)) void core_load_any(unsigned cpu, qemu_plugin_meminfo_t kind,
						    uint64_t address, void *access)
{
	struct lines lines = lines_of(cpu, kind, address);

	if (lines.first != NOT_MEMORY)
		model_core_load(model, cpu, access, address, lines.first);
	if (lines.second != NOT_MEMORY)
		model_load_rest(model, cpu, lines.second);
}

static __attribute__((noinline)) void core_store_any(unsigned cpu, qemu_plugin_meminfo_t kind,
						     uint64_t address, void *access)
{
	struct lines lines = lines_of(cpu, kind, address);

	if (lines.first != NOT_MEMORY)
		model_core_store(model, cpu, access, address, lines.first);
	if (lines.second != NOT_MEMORY)
		model_store(model, cpu, lines.second);
}

static __attribute__((flatten)) void on_core_load(unsigned cpu, qemu_plugin_meminfo_t kind,
						  uint64_t address, void *access)
{
	if (is_simple(cpu, kind, address))
		model_core_load(model, cpu, access, address,
				address + entry_of(cpu, address)->distance);
	else
		core_load_any(cpu, kind, address, access);
}

static __attribute__((flatten)) void on_core_store(unsigned cpu, qemu_plugin_meminfo_t kind,
						   uint64_t address, void *access)
{
	if (is_simple(cpu, kind, address))
		model_core_store(model, cpu, access, address,
				 address + entry_of(cpu, address)->distance);
	else
		core_store_any(cpu, kind, address, access);
}

/* With one CPU, no address has to be worked out from its number. */
static __attribute__((flatten)) void on_only_load(unsigned unused, qemu_plugin_meminfo_t kind,
						  uint64_t address, void *access)
{
	on_core_load(0, kind, address, access);
}

static __attribute__((flatten)) void on_only_store(unsigned unused, qemu_plugin_meminfo_t kind,
						   uint64_t address, void *access)
{
	on_core_store(0, kind, address, access);
}

static void on_remap(unsigned cpu, void *unused)
{
	accesses_remap(cpu);
}

static void watch(struct qemu_plugin_insn *insn, enum qemu_plugin_mem_rw direction,
		  qemu_plugin_vcpu_mem_cb_t callback, void *data)
{
	qemu_plugin_register_vcpu_mem_cb(insn, callback, QEMU_PLUGIN_CB_NO_REGS, direction, data);
}

/* QEMU may access memory where the decoder saw no access. */
static void *planned(const struct access *access, bool expected)
{
	static const struct access unexpected = { .node = { .from = { SLOT_NEVER, SLOT_NEVER },
							    .to = SLOT_UNUSED } };

	return expected ? intern(access, sizeof(*access)) : (void *)&unexpected;
}

void accesses_watch(struct qemu_plugin_insn *insn, const struct treatment *treatment,
		    const struct spans *spans, size_t index)
{
	bool several = model_config(model)->cpus > 1;

	if (spans)
		watch(insn, QEMU_PLUGIN_MEM_R, several ? on_core_load : on_only_load,
		      planned(&spans->plan.loads[index - spans->first], spans->steps[index].loads));
	else
		watch(insn, QEMU_PLUGIN_MEM_R, on_load,
		      GSIZE_TO_POINTER(qemu_plugin_insn_vaddr(insn)));
	if (treatment->uncached_store)
		watch(insn, QEMU_PLUGIN_MEM_W, store_any, GINT_TO_POINTER(true));
	else if (spans)
		watch(insn, QEMU_PLUGIN_MEM_W, several ? on_core_store : on_only_store,
		      planned(&spans->plan.stores[index - spans->first],
			      spans->steps[index].stores));
	else
		watch(insn, QEMU_PLUGIN_MEM_W, on_store, NULL);
	if (treatment->remaps)
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_remap, QEMU_PLUGIN_CB_NO_REGS,
						       NULL);
}

static __attribute__((flatten)) void on_code(unsigned cpu, void *address)
{
	model_execute(model, cpu, (uintptr_t)address);
}

/* A callback for each line. QEMU finds blocks by frame, so the frame holds for good. */
void accesses_watch_code(struct qemu_plugin_insn *insn, struct fetched *fetched)
{
	uint64_t start = qemu_plugin_insn_vaddr(insn),
		 end = start + qemu_plugin_insn_size(insn) - 1;

	for (uint64_t line = start / LINE_BYTES; line <= end / LINE_BYTES; line++) {
		if (line == fetched->line)
			continue;
		if (!same_page(line, fetched->line) &&
		    !guest_translate(start, line / PAGE_LINES * PAGE_BYTES, &fetched->frame))
			return;
		fetched->line = line;
		qemu_plugin_register_vcpu_insn_exec_cb(
			insn, on_code, QEMU_PLUGIN_CB_NO_REGS,
			GSIZE_TO_POINTER(fetched->frame + line % PAGE_LINES * LINE_BYTES));
	}
}
