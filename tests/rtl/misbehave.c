// SPDX-License-Identifier: MIT
/* Does what its argument names, and the rtl cannot or must not go along with. */
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

int main(int argc, char **argv)
{
	puts("started");
	fflush(stdout);
	if (strcmp(argv[1], "socket") == 0)
		return socket(AF_UNIX, SOCK_STREAM, 0);
	if (strcmp(argv[1], "scflush") == 0)
		asm volatile(".4byte 0x0000000b");
	while (strcmp(argv[1], "spin") == 0)
		asm volatile("");
	return 0;
}
