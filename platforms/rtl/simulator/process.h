/* SPDX-License-Identifier: MIT */
/* The simulator's half of the kernel. It takes no cycles, but for the lines that it probes. */
#pragma once

#include <optional>

#include "board.h"
#include "loader.h"

struct Process {
	Space space;
	std::map<int, int> files; /* the simulator's own descriptor for each */
};

/* Each is empty if the call is none of its kind. They throw a Failure for the program to see. */
std::optional<reply> file_call(Process &process, const call &call);
std::optional<reply> memory_call(Process &process, const call &call);

reply start(const std::string &path, const Words &args, const Words &environment);
reply system_call(const call &call);
[[noreturn]] void lacking(const std::string &what);

inline long checked(long result)
{
	if (result < 0)
		throw Failure{ errno };
	return result;
}

inline reply returning(uint64_t result, action action = RETURN)
{
	return { .action = action, .result = result };
}

int own_file(const Process &process, int number);
