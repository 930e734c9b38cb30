// SPDX-License-Identifier: MIT
/* libsodium's ChaCha20 decryption, which is the call that encrypts. The nonce follows the key. */
#include <crypto_stream_chacha20.h>

#include "primitive.h"

/* RFC 8439, section 2.4.2, from the ciphertext to the text. It starts at block 1. */
const struct vector vectors[] = {
	{ "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
	  "000000000000004a00000000",
	  "6e2e359a2568f98041ba0728dd0d6981e97e7aec1d4360c20a27afccfd9fae0b"
	  "f91b65c5524733ab8f593dabcd62b3571639d624e65152ab8f530c359f0861d8"
	  "07ca0dbf500d6a6156a38e088a22b65e52bc514d16ccf806818ce91ab7793736"
	  "5af90bbf74a35be6b40b8eedf2785e42874d",
	  "4c616469657320616e642047656e746c656d656e206f662074686520636c6173"
	  "73206f66202739393a204966204920636f756c64206f6666657220796f75206f"
	  "6e6c79206f6e652074697020666f7220746865206675747572652c2073756e73"
	  "637265656e20776f756c642062652069742e" },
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
	const uint8_t *nonce = key + crypto_stream_chacha20_ietf_KEYBYTES;

	return crypto_stream_chacha20_ietf_xor_ic(output, input, bytes, nonce, 1, key) ? 0 : bytes;
}
