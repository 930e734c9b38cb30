// SPDX-License-Identifier: MIT
/* Calls a module of the rtl's supervisor with each number, and prints its answers. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int module = open(argv[1], O_WRONLY);

	if (module < 0)
		err(EXIT_FAILURE, "%s", argv[1]);
	for (int arg = 2; arg < argc; arg++) {
		unsigned long number = strtoul(argv[arg], NULL, 0);

		printf("%zd\n", write(module, &number, sizeof(number)));
	}
	return EXIT_SUCCESS;
}
