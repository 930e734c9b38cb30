/* SPDX-License-Identifier: GPL-2.0-only */
/* The parameters of a machine. Names are those of the machine file; times are in cycles. */
#pragma once
#include "sockets.h"

struct cache_config {
	uint64_t size_kib, ways, latency;
};

struct speculation_config {
	uint64_t instructions, min_latency, fault_cycles, pc_bits, forwards_supervisor, overlap;
};

#define MAX_WINDOW 1024
#define MAX_MISSES 64

struct core_config {
	uint64_t width, window, misses, mispredict, call, decoded;
	/* In a cycle. */
	uint64_t decoders, alus, shifters, multipliers, vectors, loads, stores, branches, jumps;
	struct {
		uint64_t move, multiply, divide, vector, floating, floating_divide, crossing;
		uint64_t address, indexed, forward, renamed, blocked;
	} latency;
	struct {
		uint64_t fence, memory_fence, atomic, pause, serialize, system_call, trap;
		uint64_t privileged, page_table, invalidate, debug_register;
	} drain;
};

struct dram_config {
	uint64_t banks, row_bytes, precharge, activate, refresh_interval, refresh_commands;
	uint64_t threshold, threshold_max, weak_rows_percent, weak_cells;
};

struct config {
	uint64_t cpus, seed, threads_per_core;
	struct {
		uint64_t mhz;
		uint64_t arch_capabilities, cat_classes; /* x86-64 */
		uint64_t counter_mhz;			 /* arm64 and RISC-V */
		uint64_t midr, ctr, clidr, isar0;	 /* arm64 */
		struct cache_config l1i;		 /* only reported */
	} cpu;
	struct core_config core; /* no width: an instruction takes a cycle, and stalls add up */
	struct {
		uint64_t first, entries, ways, latency, walk;
	} tlb;				  /* a machine has it if it has a core */
	struct cache_config l1d, l2, llc; /* an L2 or LLC that the machine lacks has no ways */
	struct cache_config l1i;	  /* no ways: instruction fetch is not modelled */
	bool llc_inclusive, llc_hashed;	  /* model_new() finds these out */
	/* By socket, "NAME:PARAMETER=NUMBER:...". With NULL, a part that is linked in stays idle.
	 */
	const char *parts[SOCKETS];
	struct {
		uint64_t size_mib, latency, snoop, writeback, megabytes_a_second;
	} memory;
	struct {
		uint64_t latency, cached, clwb_evicts, l1d, all;
	} flush;
	struct {
		uint64_t shared_control;
	} prefetch;
	struct speculation_config speculation; /* no instructions: the machine has none */
	struct dram_config dram;	       /* no banks: every load from RAM is alike */
	struct {
		uint64_t register_access, counter_read;
	} cost;
	struct {
		uint64_t counter, memory, spike, spike_period;
	} noise;
};

/* Applies "name=number", or "socket=part", which has to last. False if it is neither. */
bool config_set(struct config *config, const char *assignment);

/* Why no model can be made from @config, or NULL if one can. */
const char *config_problem(const struct config *config);

static inline uint64_t config_sets(const struct cache_config *cache)
{
	return cache->size_kib * 1024 / LINE_BYTES / cache->ways;
}

static inline struct cache_config config_tlb(const struct config *config)
{
	return (struct cache_config){ config->tlb.entries * LINE_BYTES / 1024, config->tlb.ways,
				      config->tlb.latency };
}

/* A power of two above every line of RAM, which on no board starts or resumes above 4 GiB. */
static inline uint64_t config_lines(const struct config *config)
{
	uint64_t mebibytes = 8192;

	while (mebibytes < 4096 + config->memory.size_mib)
		mebibytes *= 2;
	return mebibytes << (20 - LINE_BITS);
}
