/* SPDX-License-Identifier: MIT */
/* The verilated tile, and the memory on its TileLink port. */
#pragma once

#include <cstdint>
#include <string>

struct Timing {
	uint64_t memory_latency; /* from a request to the first beat of its answer */
	uint64_t call_latency;	 /* of a call that the simulator serves, besides its probes */
	uint64_t cycle_limit;
};

/* Why a run cannot go on. */
struct Stop {
	int status;
	std::string reason;
};

const int UNSUPPORTED = 77;

/* Runs from reset until something throws a Stop. `serve` gets each word stored to the doorbell. */
[[noreturn]] void run_chip(const Timing &timing, void (*serve)(uint64_t word));

/* As a coherent device does: a line that the core may hold is probed first. */
void read_memory(uint64_t address, void *to, uint64_t bytes);
void write_memory(uint64_t address, const void *from, uint64_t bytes);

/* The counts so far, and the last instructions. */
std::string chip_log();
