/* SPDX-License-Identifier: MIT */
#pragma once

#include <random>
#include <vector>

#include "space.h"

using Words = std::vector<std::string>;

struct Program {
	Space space;
	uint64_t pc, sp;
};

/* All that varies between runs comes from here. */
extern std::mt19937_64 chance;
std::string random_bytes(uint64_t count);

/* The supervisor or a module, at its physical addresses. Returns its entry point. */
uint64_t load_physical(const std::string &path);
Program load_program(const std::string &path, const Words &args, const Words &environment);
