// SPDX-License-Identifier: GPL-2.0-only
#include "config.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "dram.h"
#include "tlb.h"

#define FIELD(name) { #name "=", offsetof(struct config, name) }

static const struct {
	const char *prefix;
	size_t offset;
} fields[] = {
	FIELD(cpus),
	FIELD(seed),
	FIELD(threads_per_core),
	FIELD(cpu.mhz),
	FIELD(cpu.arch_capabilities),
	FIELD(cpu.cat_classes),
	FIELD(cpu.counter_mhz),
	FIELD(cpu.midr),
	FIELD(cpu.ctr),
	FIELD(cpu.clidr),
	FIELD(cpu.isar0),
	FIELD(cpu.l1i.size_kib),
	FIELD(cpu.l1i.ways),
	FIELD(core.width),
	FIELD(core.window),
	FIELD(core.misses),
	FIELD(core.mispredict),
	FIELD(core.call),
	FIELD(core.decoded),
	FIELD(core.decoders),
	FIELD(core.alus),
	FIELD(core.shifters),
	FIELD(core.branches),
	FIELD(core.multipliers),
	FIELD(core.vectors),
	FIELD(core.loads),
	FIELD(core.stores),
	FIELD(core.jumps),
	FIELD(core.latency.move),
	FIELD(core.latency.multiply),
	FIELD(core.latency.divide),
	FIELD(core.latency.vector),
	FIELD(core.latency.floating),
	FIELD(core.latency.floating_divide),
	FIELD(core.latency.crossing),
	FIELD(core.latency.address),
	FIELD(core.latency.indexed),
	FIELD(core.latency.forward),
	FIELD(core.latency.blocked),
	FIELD(core.latency.renamed),
	FIELD(core.drain.fence),
	FIELD(core.drain.memory_fence),
	FIELD(core.drain.atomic),
	FIELD(core.drain.pause),
	FIELD(core.drain.serialize),
	FIELD(core.drain.system_call),
	FIELD(core.drain.trap),
	FIELD(core.drain.privileged),
	FIELD(core.drain.page_table),
	FIELD(core.drain.invalidate),
	FIELD(core.drain.debug_register),
	FIELD(tlb.first),
	FIELD(tlb.entries),
	FIELD(tlb.ways),
	FIELD(tlb.latency),
	FIELD(tlb.walk),
	FIELD(l1i.size_kib),
	FIELD(l1i.ways),
	FIELD(l1d.size_kib),
	FIELD(l1d.ways),
	FIELD(l1d.latency),
	FIELD(l2.size_kib),
	FIELD(l2.ways),
	FIELD(l2.latency),
	FIELD(llc.size_kib),
	FIELD(llc.ways),
	FIELD(llc.latency),
	FIELD(memory.size_mib),
	FIELD(memory.latency),
	FIELD(memory.snoop),
	FIELD(memory.writeback),
	FIELD(memory.megabytes_a_second),
	FIELD(flush.latency),
	FIELD(flush.cached),
	FIELD(flush.clwb_evicts),
	FIELD(flush.l1d),
	FIELD(flush.all),
	FIELD(prefetch.shared_control),
	FIELD(speculation.instructions),
	FIELD(speculation.min_latency),
	FIELD(speculation.fault_cycles),
	FIELD(speculation.pc_bits),
	FIELD(speculation.forwards_supervisor),
	FIELD(speculation.overlap),
	FIELD(dram.banks),
	FIELD(dram.row_bytes),
	FIELD(dram.precharge),
	FIELD(dram.activate),
	FIELD(dram.refresh_interval),
	FIELD(dram.refresh_commands),
	FIELD(dram.threshold),
	FIELD(dram.threshold_max),
	FIELD(dram.weak_rows_percent),
	FIELD(dram.weak_cells),
	FIELD(cost.register_access),
	FIELD(cost.counter_read),
	FIELD(noise.counter),
	FIELD(noise.memory),
	FIELD(noise.spike),
	FIELD(noise.spike_period),
};

bool config_set(struct config *config, const char *assignment)
{
	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++) {
		size_t length = strlen(fields[i].prefix);
		char *end;

		if (strncmp(assignment, fields[i].prefix, length) != 0)
			continue;
		*(uint64_t *)((char *)config + fields[i].offset) =
			strtoull(assignment + length, &end, 0);
		return end != assignment + length && !*end;
	}
	for (enum socket socket = 0; socket < SOCKETS; socket++) {
		size_t length = strlen(socket_names[socket]);

		if (!strncmp(assignment, socket_names[socket], length) && assignment[length] == '=')
			return (config->parts[socket] = assignment + length + 1);
	}
	return false;
}

static bool geometry_is_sound(const struct cache_config *cache)
{
	uint64_t sets = cache->ways ? config_sets(cache) : 0;

	return sets && !(sets & (sets - 1)) && cache->ways <= MAX_WAYS;
}

static bool cache_is_sound(const struct cache_config *cache)
{
	return geometry_is_sound(cache) && cache->latency;
}

static bool dram_is_sound(const struct config *config)
{
	const struct dram_config *dram = &config->dram;

	return __builtin_popcountll(dram->banks) == 1 && dram->banks <= DRAM_MAX_BANKS &&
	       __builtin_popcountll(dram->row_bytes) == 1 && dram->refresh_interval &&
	       dram->refresh_commands && dram->threshold <= dram->threshold_max &&
	       dram->weak_cells <= DRAM_MAX_WEAK_CELLS &&
	       config->llc.latency + dram->precharge + dram->activate <= config->memory.latency;
}

static bool core_is_sound(const struct config *config)
{
	const struct core_config *core = &config->core;
	struct cache_config tlb = config_tlb(config);

	return core->window && core->window <= MAX_WINDOW && core->misses &&
	       core->misses <= MAX_MISSES && config->speculation.overlap <= MAX_MISSES &&
	       core->decoders && core->alus && core->shifters && core->branches &&
	       core->multipliers && core->vectors && core->loads && core->stores && core->jumps &&
	       config->memory.megabytes_a_second && config->tlb.first &&
	       config->tlb.first <= TLB_MAX_FIRST && geometry_is_sound(&tlb);
}

const char *config_problem(const struct config *config)
{
	if (!config->cpus || config->cpus > MAX_CPUS || !config->threads_per_core)
		return "the number of CPUs or threads is out of range";
	if (!cache_is_sound(&config->l1d) || (config->l2.ways && !cache_is_sound(&config->l2)) ||
	    (config->llc.ways && !cache_is_sound(&config->llc)) ||
	    (config->l1i.ways && !geometry_is_sound(&config->l1i)))
		return "a cache needs a latency, and a number of sets that is a power of two";
	if (!config->llc.ways && (config->cpus > 1 || config->l2.ways || config->l1i.ways))
		return "a machine without an LLC has one CPU, and no cache but its L1D";
	if (config->core.width && !core_is_sound(config))
		return "a core needs its units, a TLB and the bandwidth of memory";
	if (config->speculation.pc_bits > MAX_PC_BITS)
		return "the branch predictor is too large";
	if (config->dram.banks && !dram_is_sound(config))
		return "the DRAM's geometry, timing or thresholds are out of range";
	return NULL;
}
