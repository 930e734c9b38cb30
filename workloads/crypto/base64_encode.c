// SPDX-License-Identifier: MIT
/* Mbed TLS's constant-time Base64 encoding. */
#include <mbedtls/base64.h>

#include "primitive.h"

/* RFC 4648, section 10: each prefix of "foobar". */
const struct vector vectors[] = {
	{ "", "", "" },
	{ "", "66", "5a673d3d" },
	{ "", "666f", "5a6d383d" },
	{ "", "666f6f", "5a6d3976" },
	{ "", "666f6f62", "5a6d397659673d3d" },
	{ "", "666f6f6261", "5a6d3976596d453d" },
	{ "", "666f6f626172", "5a6d3976596d4679" },
	{ NULL, NULL, NULL },
};

const char *const input_alphabet = NULL;
const size_t input_unit = 1;

void primitive_expand(uint8_t *key)
{
	(void)key;
}

size_t primitive_run(uint8_t *output, const uint8_t *key, const uint8_t *input, size_t bytes)
{
	size_t written;

	(void)key;
	if (mbedtls_base64_encode(output, MAX_OUTPUT_BYTES, &written, input, bytes))
		return 0;
	return written;
}
