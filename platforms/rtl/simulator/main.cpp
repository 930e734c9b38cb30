// SPDX-License-Identifier: MIT
/*
 * Runs one RISC-V program on the core, from reset. It is the interpreter that the program's first
 * line names, so its settings come from a file.
 */
#include <err.h>
#include <fcntl.h>
#include <fstream>
#include <sys/file.h>
#include <unistd.h>

#include "chip.h"
#include "process.h"

namespace
{
const char SETTINGS[] = "/rtl/settings", SUPERVISOR[] = "/rtl/supervisor", LOG[] = "/rtl/log";
const uint64_t MOST_MISSES = 1024;

std::map<std::string, uint64_t> settings;
Words args, environment;

reply boot()
{
	reply first = start(args[0], args, environment);

	first.flush = settings.at("flush");
	first.at_entry = settings.at("at_entry");
	first.misses = chance() % MOST_MISSES;
	return first;
}

void serve(uint64_t address)
{
	union message message;

	read_memory(address, &message, sizeof(message));
	message.reply = message.call.number == CALL_BOOT ? boot() : system_call(message.call);
	write_memory(address, &message, sizeof(message));
}

[[noreturn]] void simulate()
{
	std::ifstream file(SETTINGS);

	for (std::string name; file >> name;)
		file >> settings[name];
	/* Each would get a core of its own, and never switch or flush. */
	if (flock(open(SETTINGS, O_RDONLY), LOCK_EX | LOCK_NB))
		throw Stop{ UNSUPPORTED,
			    "on the rtl, a script can run only one program at a time" };
	chance.seed(settings.at("seed"));
	load_physical(SUPERVISOR);
	run_chip({ settings.at("memory_latency"), settings.at("call_latency"),
		   settings.at("cycle_limit") },
		 serve);
}
} // namespace

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "takes a program and its arguments");
	args.assign(argv + 1, argv + argc);
	for (char **variable = environ; *variable; variable++)
		environment.push_back(*variable);
	try {
		simulate();
	} catch (const Stop &stop) {
		std::ofstream(LOG, std::ios::app) << args[0] << ": status=" << stop.status << ' '
						  << chip_log() << ' ' << stop.reason << '\n';
		if (!stop.reason.empty())
			fprintf(stderr, "%s\n", stop.reason.c_str());
		return stop.status;
	}
}
