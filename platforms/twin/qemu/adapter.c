// SPDX-License-Identifier: GPL-2.0-only
/* The QEMU plugin: it feeds the guest's accesses to the model, and the model's time back. */
#include <qemu-plugin.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "../agent/hypercall.h"
#include "accesses.h"
#include "channel.h"
#include "counters.h"
#include "guest_state.h"
#include "spans.h"
#include "translation.h"

#define SPINS_BETWEEN_YIELDS 32

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

struct vcpu {
	_Alignas(64) amendment amend;
	uint64_t amended_address;
	unsigned spins;
};

/* What translated code reads and writes by itself. */
struct score {
	uint64_t instructions, amending;
	char apart[112]; /* from the next vCPU's cache line */
};

/* Callbacks carry one word, which the hot ones need for the PC. */
static struct {
	qemu_plugin_id_t id;
	struct model *model;
	int channel;
	bool threaded, measuring, speculates, fetches_code, has_core;
	qemu_plugin_u64 amending;
	struct vcpu vcpus[MAX_CPUS];
} twin;

void guest_amend(unsigned cpu, uint64_t address, amendment amend)
{
	twin.vcpus[cpu].amend = amend;
	twin.vcpus[cpu].amended_address = address;
	qemu_plugin_u64_set(twin.amending, cpu, true);
}

static void on_amend(unsigned cpu, void *unused)
{
	qemu_plugin_u64_set(twin.amending, cpu, false);
	twin.vcpus[cpu].amend(twin.model, cpu);
}

/* A handler outside the kernel is RISC-V firmware, which runs without address translation. */
static void on_trap(unsigned cpu, uint64_t handler)
{
	if (twin.measuring)
		model_trap(twin.model, cpu);
	if (!is_kernel(handler))
		accesses_remap(cpu);
}

static void on_exception(unsigned cpu, enum qemu_plugin_discon_type type, uint64_t from,
			 uint64_t to, void *unused)
{
	if ((from - twin.vcpus[cpu].amended_address) % PAGE_BYTES == 0)
		qemu_plugin_u64_set(twin.amending, cpu, false);
	on_trap(cpu, to);
	/* Here QEMU has not yet worked out which instruction of the block faulted. */
	if (twin.measuring && twin.speculates && !is_kernel(from) &&
	    !qemu_plugin_u64_get(twin.amending, cpu))
		guest_amend(cpu, from, arch_speculator->run_past_fault);
}

static void on_interrupt(unsigned cpu, enum qemu_plugin_discon_type type, uint64_t from,
			 uint64_t to, void *unused)
{
	on_trap(cpu, to);
}

/* The vCPU that this one waits for may itself be waiting for a core of the host. */
static void on_spin(unsigned cpu, void *in_kernel)
{
	if (in_kernel)
		counters_spin_in_kernel(cpu);
	if (++twin.vcpus[cpu].spins % SPINS_BETWEEN_YIELDS == 0)
		sched_yield();
}

static void on_hook(unsigned cpu, void *data)
{
	const struct hook *hook = data;

	hook->before(twin.model, cpu, hook);
}

static void note_domain(struct model *model, unsigned cpu)
{
	uint64_t root = guest_register(cpu, arch_root_register) & arch_root_bits;

	model_set_domain(model, cpu, root >> __builtin_ctzll(arch_root_bits));
	if (twin.has_core) {
		struct page_tables tables = arch_page_tables(cpu);

		tlb_switch(model_tlb(model, cpu), &tables);
	}
}

static void on_remap(unsigned cpu, void *address)
{
	guest_amend(cpu, GPOINTER_TO_SIZE(address), note_domain);
}

static enum qemu_plugin_cb_flags access_of(const struct treatment *treatment)
{
	if (treatment->jumps)
		return QEMU_PLUGIN_CB_RW_REGS_PC;
	return treatment->writes_registers ? QEMU_PLUGIN_CB_RW_REGS : QEMU_PLUGIN_CB_R_REGS;
}

static void on_translate(struct qemu_plugin_tb *block, void *unused)
{
	size_t count = qemu_plugin_tb_n_insns(block);
	/* QEMU has no callback after an instruction, and any block may be what follows one. */
	bool amend_here = true;
	struct fetched fetched = { .line = UINT64_MAX };
	struct spans spans;

	if (twin.measuring)
		spans_open(&spans, block);
	if (!twin.measuring || !twin.has_core)
		counters_watch(block);
	for (size_t i = 0; i < count; i++) {
		struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(block, i);
		struct instruction instruction = instruction_at(block, i);
		struct treatment treatment = arch_treat(&instruction);

		if (twin.measuring)
			spans_watch(&spans, block, i);
		if (amend_here)
			qemu_plugin_register_vcpu_insn_exec_cond_cb(
				insn, on_amend, QEMU_PLUGIN_CB_RW_REGS, QEMU_PLUGIN_COND_NE,
				twin.amending, 0, NULL);
		amend_here = treatment.may_amend || (twin.measuring && treatment.switches);
		if (twin.measuring && treatment.switches)
			qemu_plugin_register_vcpu_insn_exec_cb(
				insn, on_remap, QEMU_PLUGIN_CB_NO_REGS,
				GSIZE_TO_POINTER(instruction.address));
		if (twin.measuring && twin.fetches_code)
			accesses_watch_code(insn, &fetched);
		if (treatment.hook.before && (twin.measuring || !treatment.only_measuring))
			qemu_plugin_register_vcpu_insn_exec_cb(
				insn, on_hook, access_of(&treatment),
				intern(&treatment.hook, sizeof(treatment.hook)));
		if (twin.threaded && treatment.spins)
			qemu_plugin_register_vcpu_insn_exec_cb(
				insn, on_spin, QEMU_PLUGIN_CB_NO_REGS,
				GSIZE_TO_POINTER(is_kernel(instruction.address)));
		if (twin.measuring)
			accesses_watch(insn, &treatment, twin.has_core ? &spans : NULL, i);
	}
	if (twin.measuring)
		spans_close(&spans);
}

static void on_start(unsigned cpu, void *unused)
{
	sockets_watch_thread();
	guest_find_registers(cpu, NULL);
}

static void subscribe(void)
{
	qemu_plugin_register_vcpu_init_cb(twin.id, on_start, NULL);
	qemu_plugin_register_vcpu_tb_trans_cb(twin.id, on_translate, NULL);
	qemu_plugin_register_vcpu_discon_cb(twin.id, QEMU_PLUGIN_DISCON_EXCEPTION, on_exception,
					    NULL);
	qemu_plugin_register_vcpu_discon_cb(twin.id, QEMU_PLUGIN_DISCON_INTERRUPT, on_interrupt,
					    NULL);
	counters_subscribe(twin.id);
}

/* A reset has dropped all translated code, and every subscription with it. */
static void on_reset(void *unused)
{
	twin.measuring = true;
	subscribe();
}

void guest_hypercall(uint64_t request, uint64_t address, uint64_t length)
{
	if (request == HYPERCALL_MEASURE && !twin.measuring)
		qemu_plugin_reset(twin.id, on_reset, NULL);
	if (!length || length > HYPERCALL_MAX_BYTES)
		return;

	g_autoptr(GByteArray) data = g_byte_array_set_size(g_byte_array_new(), length);

	if (request == HYPERCALL_RECEIVE) {
		channel_receive(twin.channel, data->data, length);
		if (!qemu_plugin_write_memory_vaddr(address, data))
			guest_fail("hypercall", "the buffer to fill is not mapped");
	} else if (request == HYPERCALL_SEND) {
		if (!qemu_plugin_read_memory_vaddr(address, data, length))
			guest_fail("hypercall", "the buffer to send is not mapped");
		channel_send(twin.channel, data->data, length);
	}
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc,
					   char **argv)
{
	static const struct board board = { guest_read, guest_write, counters_now };
	struct config config = { .cpus = info->system.smp_vcpus };
	struct qemu_plugin_scoreboard *scores = qemu_plugin_scoreboard_new(sizeof(struct score));

	if (strcmp(info->target_name, arch_name) != 0)
		guest_fail("this plugin is for", arch_name);
	twin.channel = -1;
	for (int i = 0; i < argc; i++) {
		if (g_str_has_prefix(argv[i], "channel="))
			twin.channel = (int)strtol(strchr(argv[i], '=') + 1, NULL, 10);
		else if (!config_set(&config, argv[i]))
			guest_fail("bad parameter", argv[i]);
	}
	sockets_watch_thread();
	twin.model = model_new(&config);
	if (!twin.model)
		guest_fail("no model", config_problem(&config) ?: "out of memory");
	model_attach(twin.model, &board);
	accesses_start(twin.model);
	spans_start(twin.model);
	counters_start(twin.model,
		       qemu_plugin_scoreboard_u64_in_struct(scores, struct score, instructions));
	twin.speculates = config.speculation.instructions;
	if (twin.speculates && !arch_speculator)
		guest_fail("speculation is not modelled on", arch_name);

	twin.id = id;
	twin.has_core = config.core.width;
	twin.fetches_code = config.l1i.ways;
	twin.threaded = config.cpus > 1;
	twin.amending = qemu_plugin_scoreboard_u64_in_struct(scores, struct score, amending);
	subscribe();
	return 0;
}
