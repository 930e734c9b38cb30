// SPDX-License-Identifier: MIT
/* Makes keys and signs, twice, so that the second round can repeat the first. */
#include <sodium.h>

int main(void)
{
	unsigned char public[32], secret[64], signature[64], message[100] = { 1 };

	if (sodium_init())
		return 1;
	for (int round = 0; round < 2; round++) {
		crypto_box_keypair(public, secret);
		crypto_sign_keypair(public, secret);
		crypto_sign_detached(signature, NULL, message, sizeof(message), secret);
		if (crypto_sign_verify_detached(signature, message, sizeof(message), public))
			return 1;
	}
	return 0;
}
