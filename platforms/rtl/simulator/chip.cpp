// SPDX-License-Identifier: MIT
/*
 * Memory answers in order, a beat of 8 bytes a cycle, and a write is acknowledged as late as a read
 * is answered. It is also the point of coherence, and gives the one data cache every line
 * exclusively.
 */
#include "chip.h"

#include <array>
#include <cstring>
#include <deque>
#include <format>

#include "VBoard.h"
#include "board.h"

namespace
{
const uint64_t LINE_BYTES = 64, BEAT_BYTES = 8;
/* A flush of 512 dirty lines is the longest instruction. */
const uint64_t STALL_LIMIT = 1000000;

/* From the TileLink specification. */
enum {
	PUT = 0,
	GET = 4,
	ACQUIRE_BLOCK = 6
};
enum {
	PROBE = 6
};
enum {
	PROBE_ACK = 4,
	PROBE_ACK_DATA = 5,
	RELEASE = 6,
	RELEASE_DATA = 7
};
enum {
	ACCESS_ACK = 0,
	ACCESS_ACK_DATA = 1,
	GRANT_DATA = 5,
	RELEASE_ACK = 6
};
enum Cap {
	TO_TRUNK,
	TO_BRANCH,
	TO_NOTHING
};

struct Request {
	unsigned int opcode, size, source;
	uint64_t address, data;
};

struct Answer {
	unsigned int opcode, size, source;
	uint64_t address, beats, due;
};

VBoard tile;
Timing timing;
uint8_t ram[RAM_BYTES];
/* The most that the core may do with each line, since it drops clean ones silently. */
enum Held : uint8_t {
	NOT,
	TO_READ,
	TO_WRITE
} held[RAM_BYTES / LINE_BYTES];
std::deque<Request> requests;
std::deque<Answer> answers;
uint64_t cycles, retired, last_retired, fills, writebacks, beat_in, beat_out;
std::array<uint64_t, 16> recent;
bool probing;

uint8_t *place(uint64_t address, uint64_t bytes)
{
	if (address < RAM_BASE || address + bytes > RAM_BASE + RAM_BYTES)
		throw Stop{ 1, std::format("the core used {:#x}, which is not memory", address) };
	return &ram[address - RAM_BASE];
}

Held &state_of(uint64_t address)
{
	return held[(place(address, 1) - ram) / LINE_BYTES];
}

void answer(unsigned int opcode, const Request &to, uint64_t latency)
{
	bool data = opcode == ACCESS_ACK_DATA || opcode == GRANT_DATA;
	uint64_t beats = data ? std::max(1ul, (1ul << to.size) / BEAT_BYTES) : 0;

	answers.push_back({ opcode, to.size, to.source, to.address, beats, cycles + latency });
}

void take_release()
{
	unsigned int opcode = tile.bus_c_bits_opcode;
	uint64_t address = tile.bus_c_bits_address;

	if (opcode == PROBE_ACK_DATA || opcode == RELEASE_DATA) {
		memcpy(place(address + beat_in * BEAT_BYTES, BEAT_BYTES), &tile.bus_c_bits_data,
		       BEAT_BYTES);
		if (++beat_in < LINE_BYTES / BEAT_BYTES)
			return;
		beat_in = 0;
	}
	if (opcode < RELEASE) {
		probing = false;
		return;
	}
	writebacks++;
	state_of(address) = NOT;
	answer(RELEASE_ACK, { opcode, tile.bus_c_bits_size, tile.bus_c_bits_source, address, 0 },
	       timing.memory_latency);
}

void offer_answer()
{
	if (tile.bus_d_valid && tile.bus_d_ready && ++beat_out >= answers.front().beats) {
		answers.pop_front();
		beat_out = 0;
	}
	/* What is offered now passes a register first. */
	tile.bus_d_valid = !answers.empty() && answers.front().due <= cycles + 1;
	if (!tile.bus_d_valid)
		return;

	const Answer &next = answers.front();

	tile.bus_d_bits_opcode = next.opcode;
	tile.bus_d_bits_size = next.size;
	tile.bus_d_bits_source = next.source;
	if (next.beats)
		memcpy(&tile.bus_d_bits_data,
		       place(next.address + beat_out * BEAT_BYTES, BEAT_BYTES), BEAT_BYTES);
}

void edge()
{
	tile.clock = 1;
	tile.eval();
	tile.clock = 0;
	tile.eval();
}

void tick()
{
	edge();
	if (++cycles > timing.cycle_limit)
		throw Stop{ 1, std::format("the core reached its limit of {} cycles", cycles - 1) };
	if (tile.contextp()->gotError())
		throw Stop{ 1, "one of Rocket's own assertions failed" };
	if (tile.retired) {
		recent[retired++ % recent.size()] = tile.pc;
		last_retired = cycles;
	} else if (cycles - last_retired > STALL_LIMIT + timing.call_latency) {
		throw Stop{ 1, std::format("the core hung: no instruction for {} cycles",
					   STALL_LIMIT) };
	}
	if (tile.bus_a_valid)
		requests.push_back({ tile.bus_a_bits_opcode, tile.bus_a_bits_size,
				     tile.bus_a_bits_source, tile.bus_a_bits_address,
				     tile.bus_a_bits_data });
	if (tile.bus_b_ready)
		tile.bus_b_valid = false;
	if (tile.bus_c_valid)
		take_release();
	offer_answer();
}

void recall(uint64_t address, uint64_t bytes, bool to_write)
{
	for (uint64_t line = address & -LINE_BYTES; line < address + bytes; line += LINE_BYTES) {
		if (state_of(line) < (to_write ? TO_READ : TO_WRITE))
			continue;
		/* A probe must not overtake a grant. */
		while (!answers.empty())
			tick();
		tile.bus_b_valid = probing = true;
		tile.bus_b_bits_opcode = PROBE;
		tile.bus_b_bits_param = to_write ? TO_NOTHING : TO_BRANCH;
		tile.bus_b_bits_size = std::countr_zero(LINE_BYTES);
		tile.bus_b_bits_address = line;
		while (probing)
			tick();
		state_of(line) = to_write ? NOT : std::min(state_of(line), TO_READ);
	}
}

void handle(const Request &request, void (*serve)(uint64_t word))
{
	if (request.opcode == ACQUIRE_BLOCK) {
		fills++;
		state_of(request.address) = TO_WRITE;
		answer(GRANT_DATA, request, timing.memory_latency);
	} else if (request.opcode == GET) {
		recall(request.address, 1, false);
		answer(ACCESS_ACK_DATA, request, timing.memory_latency);
	} else if (request.opcode == PUT && request.address == DOORBELL) {
		serve(request.data);
		answer(ACCESS_ACK, request, timing.memory_latency + timing.call_latency);
	} else {
		throw Stop{ 1, std::format("the core sent TileLink request {} for {:#x}",
					   request.opcode, request.address) };
	}
}
} // namespace

void run_chip(const Timing &wanted, void (*serve)(uint64_t word))
{
	timing = wanted;
	Verilated::commandArgs(0, static_cast<char **>(nullptr));
	Verilated::fatalOnError(false);
	tile.reset = 1;
	for (int cycle = 0; cycle < 16; cycle++)
		edge();
	tile.reset = 0;
	for (;;) {
		tick();
		while (!requests.empty()) {
			handle(requests.front(), serve);
			requests.pop_front();
		}
	}
}

void read_memory(uint64_t address, void *to, uint64_t bytes)
{
	recall(address, bytes, false);
	memcpy(to, place(address, bytes), bytes);
}

void write_memory(uint64_t address, const void *from, uint64_t bytes)
{
	recall(address, bytes, true);
	memcpy(place(address, bytes), from, bytes);
}

std::string chip_log()
{
	std::string text =
		std::format("cycles={} instructions={} fills={} writebacks={} last_pcs=", cycles,
			    retired, fills, writebacks);

	for (uint64_t at = retired - std::min(retired, recent.size()); at < retired; at++)
		text += std::format("{:x}{}", recent[at % recent.size()],
				    at + 1 < retired ? "," : "");
	return text;
}
