// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes the plugin's arguments, and then lines of "OPERATION CPU NUMBER VALUE". For a load, a store
 * or a question it prints the level that had the line, and for a read the register's value.
 */
#include <stdio.h>
#include <stdlib.h>

#include "model/model.h"

static void run(struct model *model, char operation, unsigned cpu, uint64_t number, uint64_t value)
{
	uint64_t address = number * LINE_BYTES;

	if (operation == 'l' || operation == 's' || operation == '?')
		printf("%d\n", model_level(model, cpu, address));
	if (operation == 'l')
		model_load(model, cpu, 0, address);
	else if (operation == 's')
		model_store(model, cpu, address);
	else if (operation == 'f')
		model_flush_line(model, cpu, address, true);
	else if (operation == 'a')
		model_flush_all(model, cpu);
	else if (operation == 'd')
		model_set_domain(model, cpu, number);
	else if (operation == 'w')
		model_part_write(model, cpu, number, value);
	else if (operation == 'r')
		printf("%ld\n", model_part_read(model, cpu, number, &value) ? (long)value : -1);
}

int main(int argc, char **argv)
{
	struct config config = {};
	struct model *model;
	char line[128];

	for (int i = 1; i < argc; i++)
		if (!config_set(&config, argv[i]))
			return 2;
	sockets_watch_thread();
	model = model_new(&config);
	if (!model)
		return 2;
	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line + 1;
		unsigned cpu = strtoul(rest, &rest, 10);
		uint64_t number = strtoull(rest, &rest, 10);

		run(model, line[0], cpu, number, strtoull(rest, NULL, 10));
	}
	model_free(model);
	return 0;
}
