// SPDX-License-Identifier: MIT
/* Makes a P-256 key and an RSA-512 key, and signs twice with each. */
#include <bearssl.h>
#include <string.h>
#include <unistd.h>

#define BITS 512

int main(void)
{
	unsigned char seed[32], hash[32] = { 1 }, signature[BITS / 8], found[32];
	unsigned char curve_key[BR_EC_KBUF_PRIV_MAX_SIZE], point[BR_EC_KBUF_PUB_MAX_SIZE];
	unsigned char factors[BR_RSA_KBUF_PRIV_SIZE(BITS)], modulus[BR_RSA_KBUF_PUB_SIZE(BITS)];
	const br_ec_impl *curve = &br_ec_p256_m31;
	br_hmac_drbg_context random;
	br_ec_private_key ec;
	br_ec_public_key ec_public;
	br_rsa_private_key rsa;
	br_rsa_public_key rsa_public;

	if (getentropy(seed, sizeof(seed)))
		return 1;
	br_hmac_drbg_init(&random, &br_sha256_vtable, seed, sizeof(seed));
	if (!br_ec_keygen(&random.vtable, curve, &ec, curve_key, BR_EC_secp256r1) ||
	    !br_ec_compute_pub(curve, &ec_public, point, &ec) ||
	    !br_rsa_i62_keygen(&random.vtable, &rsa, factors, &rsa_public, modulus, BITS, 0))
		return 1;
	for (int round = 0; round < 2; round++)
		if (!br_ecdsa_i31_sign_raw(curve, &br_sha256_vtable, hash, &ec, signature) ||
		    !br_ecdsa_i31_vrfy_raw(curve, hash, 32, &ec_public, signature, 64) ||
		    !br_rsa_i62_pkcs1_sign(BR_HASH_OID_SHA256, hash, 32, &rsa, signature) ||
		    !br_rsa_i62_pkcs1_vrfy(signature, BITS / 8, BR_HASH_OID_SHA256, 32, &rsa_public,
					   found) ||
		    memcmp(found, hash, 32) != 0)
			return 1;
	return 0;
}
